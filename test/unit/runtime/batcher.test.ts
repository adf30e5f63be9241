import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import type { Priority } from '../../../src/domain/callback/priority.js';
import { batched } from '../../../src/runtime/batcher.js';

/** Far longer than a test may take. */
const FOR_EVER_MS = 600_000;

function doubler(intervalMs?: number) {
  const batches: number[][] = [];
  const double = batched(async (items: number[]) => {
    batches.push(items);
    if (items.includes(NaN)) throw new Error('not a number');
    return items.map((item) => 2 * item);
  }, intervalMs);
  return { batches, double };
}

it('gives each caller its own result, from one call', async () => {
  const { batches, double } = doubler();
  expect(await Promise.all([1, 2, 3].map((item) => double(item)))).toEqual([2, 4, 6]);
  expect(batches).toEqual([[1, 2, 3]]);
});

it('rejects the callers of a batch that fails, and goes on with the next batch', async () => {
  const { double } = doubler();
  const settled = await Promise.allSettled([1, NaN].map((item) => double(item)));
  expect(settled.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  expect(await double(2)).toBe(4);
});

it('keeps neither a lone item nor a full batch waiting for the interval', async () => {
  expect(await doubler(FOR_EVER_MS).double(1)).toBe(2);

  const { batches, double } = doubler(FOR_EVER_MS);
  await Promise.all(Array.from({ length: 512 }, (_, item) => double(item)));
  expect(batches.map(({ length }) => length)).toEqual([256, 256]);
});

it('collects the items that arrive during the interval into one batch', async () => {
  const { batches, double } = doubler(500);
  await double(0);
  const first = double(1);
  await new Promise(setImmediate);
  await new Promise(setImmediate);
  void double(2);
  await first;
  await vi.waitFor(() => expect(batches).toEqual([[0], [1, 2]]));
});

describe('just after a batch has been flushed', () => {
  beforeEach(() => void vi.useFakeTimers());
  afterEach(() => void vi.useRealTimers());

  /** Returns the time from that batch to the next. Each item says when it arrives, and its priority. */
  async function intervalBefore(items: [atMs: number, priority: Priority][]) {
    const times: number[] = [];
    const add = batched(async () => void times.push(performance.now()), 25);
    void add(0);
    for (const [atMs, priority] of items) setTimeout(() => void add(atMs, priority), atMs);
    await vi.runAllTimersAsync();
    expect(times).toHaveLength(2);
    return times[1] - times[0];
  }
  const lowPriority = (length: number, atMs: number) => Array.from({ length }, (): [number, Priority] => [atMs, 'low']);

  it('a few items that can wait are flushed after the longer interval', async () => {
    expect(await intervalBefore(lowPriority(31, 5))).toBe(100);
  });

  it('items of low priority are flushed together with one of normal priority', async () => {
    expect(await intervalBefore([...lowPriority(3, 5), [10, 'normal']])).toBe(25);
    expect(await intervalBefore([...lowPriority(3, 5), [60, 'normal']])).toBeCloseTo(60, -1);
  });

  it('an item of high priority is flushed at once', async () => {
    expect(await intervalBefore([...lowPriority(3, 2), [5, 'high']])).toBeCloseTo(5, -1);
  });

  it('enough items are flushed without the longer interval, even if they can wait', async () => {
    expect(await intervalBefore(lowPriority(32, 5))).toBe(25);
    expect(await intervalBefore([...lowPriority(1, 2), ...lowPriority(255, 5)])).toBeCloseTo(5, -1);
  });
});
