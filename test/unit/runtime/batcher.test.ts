import { expect, it, vi } from 'vitest';
import { batched } from '../../../src/runtime/batcher.js';

/** Far longer than a test may take. */
const FOR_EVER_MS = 600_000;

function doubler(restMs?: number) {
  const batches: number[][] = [];
  const double = batched(async (items: number[]) => {
    batches.push(items);
    if (items.includes(NaN)) throw new Error('not a number');
    return items.map((item) => 2 * item);
  }, restMs);
  return { batches, double };
}

it('gives each caller its own result, from one call', async () => {
  const { batches, double } = doubler();
  expect(await Promise.all([1, 2, 3].map(double))).toEqual([2, 4, 6]);
  expect(batches).toEqual([[1, 2, 3]]);
});

it('fails the callers of a batch that fails, and goes on', async () => {
  const { double } = doubler();
  const settled = await Promise.allSettled([1, NaN].map(double));
  expect(settled.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  expect(await double(2)).toBe(4);
});

it('keeps neither a lone item nor a full batch waiting for the rest', async () => {
  expect(await doubler(FOR_EVER_MS).double(1)).toBe(2);

  const { batches, double } = doubler(FOR_EVER_MS);
  await Promise.all(Array.from({ length: 512 }, (_, item) => double(item)));
  expect(batches.map(({ length }) => length)).toEqual([256, 256]);
});

it('gathers what comes during the rest', async () => {
  const { batches, double } = doubler(500);
  await double(0);
  const first = double(1);
  await new Promise(setImmediate);
  await new Promise(setImmediate);
  void double(2);
  await first;
  await vi.waitFor(() => expect(batches).toEqual([[0], [1, 2]]));
});
