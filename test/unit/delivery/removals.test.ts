import { describe, expect, it } from 'vitest';
import type { Accepted } from '../../../src/domain/callback/callback.js';
import { precedesRemoval, type Removal } from '../../../src/domain/tenant/removal.js';
import type { TicketDraft } from '../../../src/domain/scheduling/ticket.js';
import type { Ports } from '../../../src/delivery/ports.js';
import { Removals, REMOVALS_EVERY_MS } from '../../../src/delivery/jobs/removals.js';

const AT = 1_800_000_000_000;
const HOUR = 3_600_000;

describe('a request', () => {
  const read = (offset: number, afterMs: number, more = {}) => ({ partition: 0, offset, at: AT + afterMs, ...more });

  it.each([
    ['that was unread, with a timestamp that runs ahead', 60_000, read(99, HOUR), [100], true],
    ['that was unread for days, with no timestamp', 50 * HOUR, read(99, 50 * HOUR, { stamp: -1 }), [100], true],
    ['that came after, with an old timestamp', -HOUR, read(100, 5), [100], false],
    ['in a partition that was added since', -HOUR, read(0, 5, { partition: 1 }), [100], false],
    ['that was stored from a topic that has since been made anew', -HOUR, read(5000, -HOUR), [100], true],
    ['on a topic that was made anew after the removal', 2 * HOUR, read(0, 2 * HOUR), [100], false],
    ['dated before a removal at which Kafka was away', -1, read(0, HOUR), undefined, true],
    ['dated after such a removal', 1, read(0, HOUR), undefined, false],
    ['that format 1 stored', 60_000, undefined, [100], true],
  ])('%s is told from the others', (_, datedMs, place, ends, precedes) => {
    expect(precedesRemoval({ requestedAt: AT + datedMs, read: place } as Accepted, { at: AT, ends })).toBe(precedes);
  });
});

it('gives every open callback of a large tenant a ticket, keeps no small one waiting, and comes to an end', async () => {
  let now = AT;
  const states = (count: number) => Array.from({ length: count }, (_, index) => String(100_000 + index));
  const open: Record<string, Set<string>> = { large: new Set(states(12_000)), small: new Set(states(3)) };
  const unsettled = new Map<string, Removal>(Object.keys(open).map((tenant) => [tenant, { at: AT }]));
  const ofTenant = async (tenant: string, after: string | undefined, limit: number) =>
    [...open[tenant]]
      .filter((state) => state > (after ?? ''))
      .slice(0, limit)
      .map((state) => ({ state }));
  const removals = new Removals({
    clock: { now: () => now },
    directory: { unsettledRemovals: () => unsettled, settleRemoval: (tenant: string) => unsettled.delete(tenant) },
    openCallbacks: { ofTenant },
    publisher: { ticket: ({ tenant, state }: TicketDraft) => open[tenant!].delete(state) },
  } as unknown as Ports);
  const run = async (ms: number) => {
    for (const until = now + ms; now < until; now += REMOVALS_EVERY_MS) await removals.run();
  };

  await run(1);
  expect([open.large.size, open.small.size]).toEqual([9500, 0]);
  await run(2000);
  expect(open.large.size).toBe(0);
  open.large.add(states(1)[0]);
  await run(80_000);
  expect([open.large.size, unsettled.size]).toEqual([0, 0]);
});
