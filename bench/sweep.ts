// Whether the sweep keeps up: callbacks run out of retention at a steady rate beside the built service.
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { keyOf } from '../src/domain/callback/ids.js';
import { PRESETS } from '../src/domain/policy/presets.js';
import { CallbackStore } from '../src/mongo/callbacks/store.js';
import { requestsOf, statesOf } from '../src/mongo/callbacks/documents.js';
import { Mongo } from '../src/mongo/mongo.js';
import startServers from '../test/support/global-setup.js';
import { startService } from '../test/support/service.js';
import { until } from '../test/support/until.js';

const PER_SECOND = 1000;
const SECONDS = 60;
const body = Buffer.alloc(1024, 'x');

const stopServers = await startServers();
const service = await startService({ env: { CALLBACKD_RETENTION: '1h' } });
const mongo = new Mongo(service.env.CALLBACKD_MONGODB_URL!, pino({ level: 'silent' }));
const store = new CallbackStore(mongo, Infinity);

function storeRetired(id: string) {
  const at = Date.now() - 2 * 3_600_000;
  const request = { id, tenant: 'shop', reference: id, type: 'paid', url: 'http://shop.example/', body };
  const accepted = { request, bodyBytes: body.length, hash: id, policy: PRESETS.get('default')!, requestedAt: at };
  const counts = { version: 1, round: 1, attempts: 1, totalAttempts: 1 };
  return store.insert(keyOf('shop', id), accepted, {
    ...counts,
    status: 'delivered',
    host: 'shop.example',
    firstDueAt: at,
    finishedAt: at,
  });
}

try {
  const from = Date.now();
  let most = 0;
  for (let second = 1; second <= SECONDS; second++) {
    await Promise.all(Array.from({ length: PER_SECOND }, (_, index) => storeRetired(`${second}-${index}`)));
    most = Math.max(most, await statesOf(mongo).estimatedDocumentCount());
    await sleep(Math.max(0, from + second * 1000 - Date.now()));
  }
  const fedAt = Date.now();
  await until(async () => (await statesOf(mongo).countDocuments()) === 0);
  console.table({
    'ran out a second': Math.round((PER_SECOND * SECONDS * 1000) / (fedAt - from)),
    'most waiting at once': most,
    'ms until the last was gone': Date.now() - fedAt,
    'requests left behind': await requestsOf(mongo).countDocuments(),
  });
} finally {
  await Promise.all([mongo.close(), service.close()]);
  await stopServers();
}
