import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { hashOfKey, newKey } from '../../../../src/domain/access/stored-key.js';
import { KeyCache } from '../../../../src/modules/access/key-cache.js';
import { systemClock } from '../../../../src/runtime/clock.js';

const KEY = newKey();
const STORED = { id: 'key_1', hash: hashOfKey(KEY) } as any;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

async function started() {
  const store = { all: vi.fn(async () => [STORED]), markUsed: vi.fn(async () => {}) };
  const cache = new KeyCache(store, { ...systemClock, now: () => Date.now() });
  await cache.read();
  cache.poll();
  return { store, cache };
}

async function settled<T>(lookUp: Promise<T>) {
  const result = lookUp.catch(({ status }) => status);
  await vi.advanceTimersByTimeAsync(250);
  return result;
}

it('forgets a revoked key within 2 s, even for a route that allows a stale copy', async () => {
  const { store, cache } = await started();
  store.all.mockResolvedValue([]);
  await vi.advanceTimersByTimeAsync(1999);
  expect(await settled(cache.withSecret(KEY, true))).toBeUndefined();
});

it('asks MongoDB five times a second at most, however many wrong keys arrive', async () => {
  const { store, cache } = await started();
  const found: Promise<unknown>[] = [];
  for (let ms = 0; ms < 2000; ms += 10) {
    for (let n = 0; n < 20; n++) found.push(cache.withSecret(`wrong-${ms}-${n}`, false));
    await vi.advanceTimersByTimeAsync(10);
  }
  expect(new Set(await settled(Promise.all(found)))).toEqual(new Set([undefined]));
  expect(store.all.mock.calls.length).toBeLessThanOrEqual(1 + 2 * 5);
});

it('after an hour without MongoDB, gives a known key only to routes that allow a stale copy', async () => {
  const { store, cache } = await started();
  store.all.mockRejectedValue(new Error('away'));
  await vi.advanceTimersByTimeAsync(3_600_000);
  expect(await cache.withSecret(KEY, true)).toBe(STORED);
  expect(await settled(cache.withSecret(KEY, false))).toBe(503);
  expect(await settled(cache.withSecret(newKey(), true))).toBe(503);
});

it("saves a key's use once a minute", async () => {
  const { store, cache } = await started();
  for (let second = 0; second < 90; second++) {
    cache.markUsed(STORED);
    await vi.advanceTimersByTimeAsync(1000);
  }
  expect(store.markUsed).toHaveBeenCalledTimes(2);
});
