import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { SharedProbe } from '../../../../src/modules/overview/shared-probe.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

it('asks the server once for any number of callers', async () => {
  const check = vi.fn(async () => undefined);
  const probe = new SharedProbe(check);
  await Promise.all([probe.problem(), probe.problem()]);
  await probe.problem();
  expect(check).toHaveBeenCalledTimes(1);
});

it('reports a server that hangs, at once from then on, and notices when it is back', async () => {
  let hangs = true;
  const probe = new SharedProbe(() => (hangs ? new Promise(() => {}) : Promise.resolve(undefined)));
  const first = probe.problem();
  await vi.advanceTimersByTimeAsync(4500);
  expect(await first).toBe('no answer within 3 s');

  hangs = false;
  expect(await probe.problem()).toBe('no answer within 3 s');
  await vi.advanceTimersByTimeAsync(1);
  expect(await probe.problem()).toBeUndefined();
});
