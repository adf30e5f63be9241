import { Collection } from 'mongodb';
import { expect, it, onTestFinished, vi } from 'vitest';
import type { State } from '../../../../src/domain/callback/callback.js';
import { statesOf } from '../../../../src/mongo/callbacks/documents.js';
import { CallbackStore } from '../../../../src/mongo/callbacks/store.js';
import { acceptedOf, attemptOf, LONG_AGO, openDatabase, RETENTION_MS, stateOf } from '../database.js';

const mongo = await openDatabase();
const store = new CallbackStore(mongo, RETENTION_MS);
const insert = async (id: string, state: Partial<State>) =>
  (await store.insert(id, acceptedOf({ id }), stateOf(state)))!;
const stored = async (key: string) => (await statesOf(mongo).findOne({ key }))!;
const ended = (version: number, cause?: string) =>
  stateOf({ version, cause, status: 'delivered', finishedAt: Date.now() });

it('gives each callback of a batch its own state and attempt, and leaves those that lost untouched', async () => {
  const ids = Array.from({ length: 150 }, (_, index) => `batch-${index}`);
  const isStale = (index: number) => index % 7 === 0;
  const callbacks = await Promise.all(ids.map((id, index) => insert(id, { dueAt: index })));
  await Promise.all(
    callbacks.filter((_, index) => isStale(index)).map((each) => store.save(each, stateOf({ version: 2, dueAt: 5 }))),
  );
  const before = await Promise.all(ids.map(stored));

  const bulkWrite = vi.spyOn(Collection.prototype, 'bulkWrite');
  onTestFinished(() => bulkWrite.mockRestore());
  const results = await Promise.all(
    callbacks.map((each, index) => store.save(each, ended(2, `$cause-${index}`), attemptOf(index))),
  );
  expect(results).toEqual(ids.map((_, index) => (isStale(index) ? 'lost' : 'saved')));
  expect(bulkWrite.mock.calls.flatMap(([statements]) => statements)).toHaveLength((await mongo.isRouter()) ? 150 : 3);

  const after = await Promise.all(ids.map(stored));
  expect(after.filter((_, index) => isStale(index))).toEqual(before.filter((_, index) => isStale(index)));
  expect(
    after.filter((_, index) => !isStale(index)).map(({ id, state, dueAt, log }) => [id, state.cause, dueAt, log]),
  ).toEqual(
    ids.flatMap((id, index) => (isStale(index) ? [] : [[id, `$cause-${index}`, undefined, [attemptOf(index)]]])),
  );
});

it('applies a current save that comes behind a stale one for the same callback', async () => {
  const first = await insert('twice', { dueAt: 1 });
  await store.save(first, stateOf({ version: 2, dueAt: 2 }));
  const second = (await store.load('twice'))!;
  expect(await Promise.all([store.save(first, ended(2)), store.save(second, ended(3))])).toEqual(['lost', 'saved']);
});

it('keeps the rules of each kind of save apart in one batch', async () => {
  const [retired, reopened, waiting, parked] = await Promise.all([
    insert('retired', { status: 'failed', finishedAt: LONG_AGO }),
    insert('reopened', { status: 'failed', finishedAt: Date.now() }),
    insert('waiting', { dueAt: 1 }),
    insert('parked', { dueAt: 1 }),
  ]);
  const next = stateOf({ version: 2, dueAt: 9 });
  const saves = [retired, reopened, waiting].map((each) => store.save(each, next));
  expect(await Promise.all([...saves, store.save(parked, { ...next, parked: 'pause' })])).toEqual([
    'retired',
    'saved',
    'saved',
    'saved',
  ]);
  const documents = await Promise.all(['retired', 'reopened', 'waiting', 'parked'].map(stored));
  expect(documents.map(({ dueAt, retainedFrom }) => [dueAt, retainedFrom])).toEqual([
    [undefined, new Date(LONG_AGO)],
    [9, undefined],
    [9, undefined],
    [undefined, undefined],
  ]);
});

it("saves fan-outs' parents that together are too large for one statement", async () => {
  const endpoints = Array.from({ length: 5000 }, (_, index) => String(index).padStart(64, 'e'));
  const parent = { status: 'unrouted', finishedAt: Date.now(), endpoints } as const;
  const parents = await Promise.all(Array.from({ length: 60 }, (_, index) => insert(`parent-${index}`, parent)));
  const results = await Promise.all(parents.map((each) => store.save(each, { ...each.state, version: 2 })));
  expect(new Set(results)).toEqual(new Set(['saved']));
});
