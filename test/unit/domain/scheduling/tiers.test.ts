import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE, SECOND } from '../../../../src/domain/text/duration.js';
import { ticketFor } from '../../../../src/domain/scheduling/ticket.js';
import { tierFor, TIERS } from '../../../../src/domain/scheduling/tiers.js';

const draft = (dueAt: number) => ({ callback: 'key', state: 'state', version: 2, dueAt });

/** Returns the tiers that a ticket passes through, if each hop is read `lateMs` after it wakes. */
function hopsOf(waitMs: number, lateMs = 0) {
  const tiers: string[] = [];
  for (let now = 0; ;) {
    const { tier, ticket } = ticketFor(draft(waitMs), now);
    tiers.push(tier.name);
    if (ticket.wakeAt >= ticket.dueAt) return { tiers, wakeAt: ticket.wakeAt };
    now = ticket.wakeAt + lateMs;
  }
}

describe('the choice of a tier', () => {
  it.each(TIERS)('keeps a step of $name in its own tier, also after a slow save', ({ name, ms }) => {
    expect(hopsOf(ms).tiers).toEqual([name]);
    expect(hopsOf(ms - 900).tiers).toEqual([name]);
  });

  it.each([
    [-MINUTE, ['5s']],
    [100, ['5s']],
    [15 * SECOND, ['10s', '5s']],
    [3 * MINUTE, ['2m', '1m']],
    [6 * HOUR, ['2h', '2h', '2h']],
  ])('takes a wait of %i ms through %j', (waitMs, tiers) => {
    expect(hopsOf(waitMs).tiers).toEqual(tiers);
  });

  it('makes the last hop wake at the due time, whatever the wait and however late the hops are read', () => {
    const property = fc.property(fc.integer({ min: 0, max: 366 * DAY }), fc.nat(MINUTE), (waitMs, lateMs) => {
      const { tiers, wakeAt } = hopsOf(waitMs, lateMs);
      expect(wakeAt).toBe(waitMs);
      expect(tiers.length).toBeLessThanOrEqual(waitMs / (2 * HOUR) + 12);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('keeps every tier but the first ordered by wake time, to within a second', () => {
    const property = fc.property(fc.integer({ min: 9 * SECOND, max: 3 * HOUR }), (waitMs) => {
      const { wakeAt } = ticketFor(draft(waitMs), 0).ticket;
      expect(tierFor(waitMs).ms - wakeAt).toSatisfy((ms: number) => ms >= 0 && ms <= SECOND);
    });
    fc.assert(property, { seed: 1, numRuns: 2000, examples: TIERS.slice(1).map(({ ms }) => [ms - SECOND]) });
  });
});
