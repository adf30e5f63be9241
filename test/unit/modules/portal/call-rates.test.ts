import { expect, it } from 'vitest';
import { CallRates } from '../../../../src/modules/portal/call-rates.js';

it('allows a burst, then the rate, for each tenant apart, and counts no refused call', () => {
  const rates = new CallRates(20, 60);
  const allowed = (tenant: string, now: number) =>
    Array.from({ length: 1000 }).filter(() => rates.take(tenant, now)).length;
  expect([allowed('a', 0), allowed('b', 0), allowed('a', 1000), allowed('a', 3_600_000)]).toEqual([60, 60, 20, 60]);
});
