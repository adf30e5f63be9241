import { expect, it } from 'vitest';
import { CallbackStore } from '../../../../src/mongo/callbacks/store.js';
import { statesOf } from '../../../../src/mongo/callbacks/documents.js';
import { acceptedOf, attemptOf, openDatabase, RETENTION_MS, stateOf } from '../database.js';

const mongo = await openDatabase();
const store = new CallbackStore(mongo, RETENTION_MS);
const CLAIM = stateOf({ claimed: true, dueAt: 1 });

it("gives back a request's bytes, and names that a field could not have", async () => {
  const names = JSON.parse('{"a.b": "$x", "$set": "", "__proto__": "p", "nul\\u0000": "订单"}');
  const accepted = acceptedOf({ body: Buffer.from([0, 255, 0xc3]), metadata: names, headers: { 'X.Y': '$1' } });
  await store.insert('names', accepted, CLAIM);
  const { request } = (await store.load('names'))!.accepted!;
  expect(request).toEqual(accepted.request);
  expect(Object.entries(request.metadata!)).toEqual(Object.entries(names));
});

it('keeps an empty body apart from none', async () => {
  await store.insert('empty', acceptedOf({ body: Buffer.alloc(0) }), CLAIM);
  expect((await store.load('empty'))!.accepted!.request.body).toEqual(Buffer.alloc(0));
});

it('loads a large body only when it is asked for', async () => {
  const body = Buffer.alloc(1_000_000, 7);
  await store.insert('large', acceptedOf({ body }), CLAIM);
  const callback = (await store.load('large'))!;
  expect(callback.accepted).toMatchObject({ bodyBytes: body.length, request: { body: undefined } });
  expect((await store.body(callback))!.equals(body)).toBe(true);
});

it('lets one of the saves in a batch win, at each version', async () => {
  const rivals = ['a', 'b', 'c'];
  const inserted = await Promise.all(rivals.map((cause) => store.insert('raced', acceptedOf(), { ...CLAIM, cause })));
  expect(inserted.filter(Boolean)).toHaveLength(1);
  let callback = inserted.find(Boolean)!;
  for (const version of [2, 3]) {
    const saved = await Promise.all(rivals.map((cause) => store.save(callback, stateOf({ version, cause }))));
    callback = (await store.load('raced'))!;
    expect(saved).toEqual(rivals.map((cause) => (cause === callback.state.cause ? 'saved' : 'lost')));
  }
});

it('logs an attempt that lost once, and none after an erasure', async () => {
  const callback = (await store.insert('lost', acceptedOf(), stateOf({ dueAt: 1 })))!;
  await store.logAttempt(callback, attemptOf(1));
  await store.logAttempt(callback, attemptOf(1));
  await store.save(callback, stateOf({ version: 2, status: 'cancelled', erased: true }));
  await store.logAttempt(callback, attemptOf(2));
  expect((await statesOf(mongo).findOne({ key: 'lost' }))!.log).toEqual([attemptOf(1)]);
});
