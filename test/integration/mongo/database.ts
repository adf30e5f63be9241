import { pino } from 'pino';
import { afterAll } from 'vitest';
import type { Attempt } from '../../../src/domain/callback/attempt.js';
import type { Accepted, State } from '../../../src/domain/callback/callback.js';
import { contentHash } from '../../../src/domain/callback/content-hash.js';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import type { Request } from '../../../src/domain/callback/request.js';
import { MongoOpenCallbacks } from '../../../src/mongo/callbacks/open-callbacks.js';
import { Mongo } from '../../../src/mongo/mongo.js';
import { shardCollections } from '../../../src/mongo/sharding.js';
import { databaseUrl, uniqueName } from '../../support/servers.js';

/** Under `npm run test:sharded`. A router has no profiler. */
export const IS_SHARDED = 'TEST_MONGOS_LOG' in process.env;
export const RETENTION_MS = 3_600_000;
/** When a callback must have ended for the sweep to take it. */
export const LONG_AGO = Date.now() - 2 * RETENTION_MS;

/** A database of the test file's own, with the engine's indexes. */
export async function openDatabase() {
  const mongo = new Mongo(databaseUrl(uniqueName()), pino({ level: 'silent' }));
  afterAll(async () => {
    await mongo.db.dropDatabase();
    await mongo.close();
  });
  await new MongoOpenCallbacks(mongo).prepare();
  if (IS_SHARDED) await shardCollections(mongo);
  return mongo;
}

export function acceptedOf(fields: Partial<Request> = {}, rest: Partial<Accepted> = {}): Accepted {
  const request = { id: 'pay-1', tenant: 'shop', url: 'http://shop.example/', body: Buffer.from('paid'), ...fields };
  const policy = PRESETS.get('quick')!;
  return {
    request,
    bodyBytes: request.body.length,
    hash: contentHash(request),
    policy,
    requestedAt: LONG_AGO,
    ...rest,
  };
}

export function stateOf(fields: Partial<State> = {}): State {
  return { version: 1, status: 'pending', round: 1, attempts: 0, totalAttempts: 0, firstDueAt: 0, ...fields };
}

export function attemptOf(number: number, fields: Partial<Attempt> = {}): Attempt {
  return { round: 1, number, url: 'http://shop.example/', startedAt: number, durationMs: 1, ...fields };
}
