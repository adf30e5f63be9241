import { afterEach, expect, it, vi } from 'vitest';
import { HOUR } from '../../../../src/domain/text/duration.js';
import { SendAudit } from '../../../../src/modules/audit/send-audit.js';

afterEach(() => void vi.useRealTimers());

it.each([
  ['a person', { kind: 'user', name: 'ann', role: 'operate' }, { 'record callback.send': 200 }],
  ['a stored key of staff', { kind: 'key', name: 'ann', role: 'admin' }, { 'record callback.send': 200 }],
  ['a send key', { kind: 'key', name: 'checkout', role: 'send' }, { 'eventually callback.stream': 2 }],
  [
    'a key of the environment',
    { kind: 'key', name: 'CALLBACKD_API_KEY', role: 'admin' },
    { 'eventually callback.send': 120, 'eventually callback.stream': 2 },
  ],
] as const)('records 100 calls in each of two hours by %s', async (_, principal, expected) => {
  const counts = {};
  const counting =
    (how) =>
    (_who, { action }, change) => {
      counts[`${how} ${action}`] = (counts[`${how} ${action}`] ?? 0) + 1;
      return change();
    };
  const audit = new SendAudit({ record: counting('record'), recordEventually: counting('eventually') } as any);
  const send = vi.fn(async () => {});
  vi.useFakeTimers();
  for (let call = 0; call < 200; call++) {
    vi.setSystemTime((call * HOUR) / 100);
    await audit.record(principal, [{ id: 'pay-1', tenant: 'shop' }], send);
  }
  expect(counts).toEqual(expected);
  expect(send).toHaveBeenCalledTimes(200);
});
