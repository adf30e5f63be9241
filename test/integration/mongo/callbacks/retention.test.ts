import { BSON } from 'mongodb';
import { beforeEach, describe, expect, it } from 'vitest';
import type { AcceptedCallback, State } from '../../../../src/domain/callback/callback.js';
import { applyCommand } from '../../../../src/domain/commands/commands.js';
import { keyOf } from '../../../../src/domain/callback/ids.js';
import { attempted } from '../../../../src/domain/callback/lifecycle.js';
import { CallbackStore } from '../../../../src/mongo/callbacks/store.js';
import { requestsOf, statesOf } from '../../../../src/mongo/callbacks/documents.js';
import { sweep } from '../../../../src/mongo/callbacks/sweep.js';
import { acceptedOf, attemptOf, LONG_AGO, openDatabase, RETENTION_MS, stateOf } from '../database.js';
import { interrupted } from './interrupted.js';

const mongo = await openDatabase();
const store = new CallbackStore(mongo, RETENTION_MS);
beforeEach(() => Promise.all([requestsOf(mongo).deleteMany(), statesOf(mongo).deleteMany()]));

const endedAt = (finishedAt: number) => ({ status: 'delivered', finishedAt }) as const;
const keep = async (id: string, state: Partial<State>) =>
  (await store.insert(keyOf('shop', id), acceptedOf({ id }), stateOf(state)))!;

/** What a sweep leaves. Both halves must agree. */
async function swept(retentionMs = RETENTION_MS) {
  await sweep(mongo, retentionMs, 100);
  const ids = await statesOf(mongo).distinct('id');
  expect(await requestsOf(mongo).distinct('accepted.request.id')).toEqual(ids);
  return ids;
}

describe('the sweep', () => {
  it('takes what ended over a minute beyond the retention, and never what is open', async () => {
    await Promise.all([
      keep('old', endedAt(Date.now() - RETENTION_MS - 61_000)),
      keep('in-grace', endedAt(Date.now() - RETENTION_MS - 1000)),
      keep('recent', endedAt(Date.now())),
      keep('overdue', { dueAt: 0 }),
      keep('paused', { dueAt: 0, parked: 'pause' }),
    ]);
    expect(await swept()).toEqual(['in-grace', 'overdue', 'paused', 'recent']);
  });

  it('spares a callback that a retry has opened again', async () => {
    const ended = await keep('retried', endedAt(Date.now() - RETENTION_MS / 2));
    expect(await store.save(ended, stateOf({ version: 2, round: 2, dueAt: 0 }))).toBe('saved');
    expect(await swept(0)).toEqual(['retried']);
  });

  it('can rely on it that once the retention has run out, nothing opens a callback again', async () => {
    const ended = await keep('late', endedAt(Date.now() - RETENTION_MS - 1000));
    expect(await store.save(ended, stateOf({ version: 2, round: 2, dueAt: 0 }))).toBe('retired');
  });

  it('takes no more than its limit at once, and frees the id', async () => {
    await Promise.all(['a', 'b', 'c'].map((id) => keep(id, endedAt(LONG_AGO))));
    expect([await sweep(mongo, RETENTION_MS, 2), await sweep(mongo, RETENTION_MS, 2)]).toEqual([2, 1]);
    expect(await keep('a', { dueAt: 0 })).toBeDefined();
  });

  it("keeps a fan-out's parent while one of its callbacks is stored, and no longer", async () => {
    const [, , open] = await Promise.all([
      keep('fan', { status: 'unrouted', finishedAt: LONG_AGO, endpoints: ['a', 'b'] }),
      keep('fan~a', endedAt(LONG_AGO)),
      keep('fan~b', { dueAt: 0 }),
    ]);
    expect(await swept()).toEqual(['fan', 'fan~b']);
    expect(await sweep(mongo, RETENTION_MS, 100)).toBe(0);

    await store.save(open, stateOf({ version: 2, ...endedAt(Date.now()) }));
    const anHourOn = -2 * RETENTION_MS;
    expect(await swept(anHourOn)).toEqual(['fan']);
    expect(await swept(anHourOn)).toEqual([]);
  });

  it('gets through fan-outs with more callbacks than one query can name', async () => {
    const endpoints = Array.from({ length: 9000 }, (_, index) => String(index));
    const parent = { status: 'unrouted', finishedAt: LONG_AGO, endpoints } as const;
    await Promise.all(Array.from({ length: 45 }, (_, index) => keep(`fan${index}`, parent)));
    // A running first claim, which has no state yet.
    await keep('fan44~8999', { claimed: true, dueAt: Date.now() });
    await sweep(mongo, RETENTION_MS, 100);
    expect(await statesOf(mongo).distinct('id')).toEqual(['fan44']);
  });
});

it('keeps a document bounded, however many rounds it has', async () => {
  const quick = new CallbackStore(interrupted(mongo, ''), RETENTION_MS);
  const reply = { statusCode: 200, response: 'x'.repeat(2048) };
  let callback = (await keep('busy', endedAt(Date.now()))) as AcceptedCallback;
  // The saves of a lane don't wait for a fuller batch, which would take 30 s here.
  callback.accepted.lane = { name: 'busy', offset: 0 };
  const sizes: number[] = [];
  for (let round = 2; round <= 300; round++) {
    const moment = { cause: `cause-${1000 + round}`, now: Date.now() };
    const retry = { action: 'retry', tenant: 'shop', id: 'busy', dedupeId: moment.cause, at: moment.now } as const;
    const opened = { ...callback, state: applyCommand(callback, retry, moment)! };
    const attempt = attemptOf(1, { round, ...reply });
    const state = attempted(opened, attempt, { kind: 'acknowledged', reply }, moment, 0);
    await quick.save(callback, state, attempt);
    callback = { ...callback, state };
    if (round % 50 === 0) sizes.push(BSON.calculateObjectSize((await statesOf(interrupted(mongo, '')).findOne())!));
  }

  const stored = (await statesOf(interrupted(mongo, '')).findOne())!;
  expect(stored.state.round).toBe(300);
  expect(stored.log.map(({ round }) => round)).toEqual(Array.from({ length: 200 }, (_, index) => 101 + index));
  expect(sizes.at(-1)).toBe(sizes.at(-2));
});
