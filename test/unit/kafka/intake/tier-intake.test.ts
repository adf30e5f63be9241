import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { Partition } from '../../../../src/kafka/intake/partition.js';
import { TIER_BOUNDS, TierIntake } from '../../../../src/kafka/intake/tier-intake.js';
import { fetched, record, settled, signals, T0 } from '../records.js';

const ticket = (inMs: number, more?: object) => ({
  format: 1,
  callback: 'a'.repeat(32),
  state: 'b'.repeat(24),
  version: 2,
  dueAt: T0 + inMs,
  wakeAt: T0 + inMs,
  ...more,
});

function tiers(handle = () => Promise.resolve(), isReadyForTicket = (_ticket) => true) {
  const fired: Record<string, any>[] = [];
  const logger = { warn: vi.fn() };
  const onTicket = (ticket, { offset }) => (fired.push({ ...ticket, offset }), handle());
  const intake = new TierIntake(logger, { ticket: onTicket, room: () => 1024, isReadyForTicket }, signals);
  function runAt(ms: number) {
    for (let isMoving = true; isMoving;) {
      isMoving = intake.read(T0 + ms);
      while (intake.step()) isMoving = true;
    }
    return fired.map(({ offset }) => offset);
  }
  return { intake, logger, fired, runAt };
}

const FLOOD = 100_000;

/** A great many of one tenant's tickets, and then one of another's. */
function flooded(name: string, inMs: number) {
  const { value } = record(0, ticket(inMs, { tenant: 'flood' }));
  return fetched(name, [...Array(FLOOD).fill(value), ticket(inMs, { tenant: 'shop' })]);
}

describe('a tier', () => {
  it('fires a ticket at its time, and not a millisecond before', () => {
    const { intake, runAt } = tiers();
    intake.offer(fetched('retry.10s', [ticket(9000)]));
    expect(runAt(8999)).toEqual([]);
    expect(intake.readyAt(T0 + 8999)).toBe(T0 + 9000);
    expect(runAt(9000)).toEqual([0]);
  });

  it('pauses at the first ticket beyond 10 s, holds nothing of the rest, and resumes in good time', () => {
    const { intake, runAt } = tiers();
    const partition = fetched('retry.1m', [ticket(10_000), ticket(40_000), ticket(41_000)]);
    intake.offer(partition);
    runAt(0);
    expect([partition.position, partition.peek(), partition.heldBytes]).toEqual([1, undefined, 0]);
    expect([partition.needsFetch(T0 + 34_999), partition.needsFetch(T0 + 35_000)]).toEqual([false, true]);
  });

  it('knows when a paused partition falls due, though it has not been fetched again', () => {
    const { intake, runAt } = tiers();
    const partition = fetched('retry.1m', [ticket(40_000)]);
    intake.offer(partition);
    runAt(0);
    expect([partition.earliestDue(), partition.committable()]).toEqual([T0 + 40_000, 0]);
  });

  it('is not overdue for a ticket that went with its topic, or the reconciler would never replace it', () => {
    const { intake, runAt } = tiers();
    const partition = fetched('retry.1m', [ticket(40_000)]);
    intake.offer(partition);
    runAt(0);
    partition.fill([].values(), 0, T0 + 35_000);
    expect(partition.earliestDue()).toBe(Infinity);
  });

  it('lets a short wait in 5s overtake a longer one, and commits neither until the first is done', async () => {
    const { intake, runAt } = tiers();
    const partition = fetched('retry.5s', [ticket(5000), ticket(100)]);
    intake.offer(partition);
    expect(runAt(100)).toEqual([1]);
    await settled();
    expect(partition.committable()).toBe(0);
    runAt(5000);
    await settled();
    expect(partition.committable()).toBe(2);
  });

  it("holds a bounded number of one tenant's tickets that fall due together, and fires another's that is behind them", () => {
    const { intake, runAt } = tiers(() => new Promise(() => {}));
    const partition = flooded('retry.2h', 0);
    intake.offer(partition);
    expect(runAt(0)).toHaveLength(TIER_BOUNDS.running / 2 + 1);
    expect(runAt(0)).toContain(FLOOD);
    expect(partition.activeBackfills()[0].position).toBe((TIER_BOUNDS.running + TIER_BOUNDS.queued) / 2);
    expect(partition.committable()).toBe(0);
  });

  it('keeps room for a due ticket when early ones of its own tenant fill the buffer', () => {
    const { intake, runAt } = tiers();
    const early = flooded('retry.1m', 9000);
    intake.offer(early);
    runAt(0);
    intake.offer(fetched('retry.5s', [ticket(0, { tenant: 'flood' })]));
    expect(runAt(0)).toEqual([0]);
    expect(early.activeBackfills()[0].position).toBe(TIER_BOUNDS.queued / 2);
  });

  it("keeps a tenant's tickets while its commands are still to be applied, and nobody else's", () => {
    let isApplied = false;
    const { intake, runAt } = tiers(undefined, ({ tenant }) => isApplied || tenant !== 'held');
    intake.offer(fetched('retry.5s', [ticket(0, { tenant: 'held' }), ticket(0, { tenant: 'shop' })]));
    expect(runAt(0)).toEqual([1]);
    isApplied = true;
    expect(runAt(20)).toEqual([1, 0]);
  });

  it('fires nothing for a partition that has gone to another instance', () => {
    const { intake, runAt } = tiers();
    const partition = fetched('retry.5s', [ticket(1000)]);
    intake.offer(partition);
    runAt(0);
    partition.revoke();
    expect(runAt(1000)).toEqual([]);
  });

  it.each([
    ['text', Buffer.from('hello')],
    ['null', Buffer.from('null')],
    ['a request', { id: 'pay-1', url: 'https://shop.example' }],
    ['a state that is no id', ticket(0, { state: 'x' })],
    ['a time in words', ticket(0, { wakeAt: 'soon' })],
    ['a wake after its due time', ticket(0, { wakeAt: T0 + 1 })],
  ])('skips %s, says so and goes on', async (_, value) => {
    const { intake, logger, runAt } = tiers();
    const partition = fetched('retry.30s', [value, null, ticket(0)]);
    intake.offer(partition);
    expect(runAt(0)).toEqual([2]);
    await settled();
    expect([partition.committable(), logger.warn.mock.calls.length]).toEqual([3, 1]);
  });

  it('reads a ticket of a later format', () => {
    const { intake, runAt } = tiers();
    intake.offer(fetched('retry.5s', [ticket(0, { format: 3, priority: 'high' })]));
    expect(runAt(0)).toEqual([0]);
  });

  it('makes a ticket from a clock that ran ahead hop, so that it holds up no other', () => {
    const { intake, fired, runAt } = tiers();
    intake.offer(fetched('retry.30s', [ticket(86_400_000), ticket(1000)]));
    runAt(0);
    expect(runAt(1000)).toEqual([0, 1]);
    expect(fired[0]).toMatchObject({ wakeAt: T0, dueAt: T0 + 86_400_000 });
  });

  it('fires every ticket once, exactly on time, through any pauses and fetch sizes', () => {
    const gaps = fc.array(fc.nat(80), { minLength: 1, maxLength: 30 });
    const property = fc.property(gaps, fc.integer({ min: 1, max: 10 }), (gaps, perFetch) => {
      let last = 0;
      const log = gaps.map((gap, offset) => record(offset, ticket((last += gap * 250))));
      const partition = new Partition('callback.retry.10m', 'retry.10m', 0, 0);
      const { intake, fired, runAt } = tiers();
      for (let ms = 0; ms <= last; ms += 250) {
        const before = fired.length;
        while (partition.needsFetch(T0 + ms) && partition.position! < log.length) {
          const from = partition.fetchOffset(T0 + ms);
          partition.fill(log.slice(from, from + perFetch).values(), 1, T0 + ms);
          intake.offer(partition);
          runAt(ms);
        }
        runAt(ms);
        for (const { wakeAt } of fired.slice(before)) expect(wakeAt).toBe(T0 + ms);
      }
      expect(fired.map(({ offset }) => offset).sort((a, b) => a - b)).toEqual([...log.keys()]);
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });
});
