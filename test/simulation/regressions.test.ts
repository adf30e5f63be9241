import { describe, expect, it } from 'vitest';
import type { AttemptResult } from '../../src/domain/callback/attempt.js';
import type { Route } from '../../src/domain/destination/route.js';
import { type TicketDraft, type Ticket, ticketFor } from '../../src/domain/scheduling/ticket.js';
import { CircuitBreaker } from '../../src/delivery/destinations/circuit-breaker.js';
import { Destinations } from '../../src/delivery/destinations/destinations.js';
import type { Permit } from '../../src/delivery/destinations/permit.js';
import type { Ports } from '../../src/delivery/ports.js';
import { Reconciler } from '../../src/delivery/jobs/reconciler.js';

// Regression tests for bugs that the simulation found. They use no seed, since any change to the engine's timing gives
// a seed a different run.

function manualClock() {
  const clock = {
    ms: 1_000_000,
    now: () => clock.ms,
    random: () => 0,
    after(ms: number, task: () => void) {
      clock.ms += ms;
      queueMicrotask(task);
      return () => {};
    },
  };
  return clock;
}

describe('a rate', () => {
  it('does not use a slot that has passed while the process was stalled', async () => {
    const clock = manualClock();
    const slots = [0, 700];
    const take = async () => {
      if (slots.length === 2) clock.ms += 5000;
      return slots.splice(0, 1);
    };
    const route = { destination: 'shop', limits: [{ key: 'shop', ratePerSecond: 20 }] } as unknown as Route;
    const ports = { clock, rates: { take }, socketLimit: Infinity } as unknown as Ports;
    const permit = await new Destinations(ports).admit(route, { weight: 1, waits: { waiting: 0 }, isParked: false });
    expect(await (permit as Permit).ready()).toBe(true);
    expect(clock.ms).toBe(1_005_700);
  });
});

describe('the circuit breaker', () => {
  const timedOut: AttemptResult = { kind: 'unreachable', error: 'timeout', detail: '' };

  it.each([
    ['stays closed for time-outs of requests that left before', 1000, false],
    ['opens on time-outs of requests that left after', 3000, true],
  ])('%s a request that was answered', (_, sentAt, open) => {
    const breaker = new CircuitBreaker();
    const observation = { now: 20_000, servedLastSecond: 0, wasPaced: false };
    breaker.record(
      { kind: 'acknowledged', reply: { statusCode: 200, response: '' } },
      { sentAt: 2000, ...observation },
    );
    for (let count = 0; count < 30; count++) breaker.record(timedOut, { sentAt, ...observation });
    expect(breaker.isOpen).toBe(open);
  });
});

describe('the reconciler', () => {
  it('replaces several pages of lost tickets in one pass, even if a slow receiver has finished none', async () => {
    const clock = manualClock();
    const dueAt = clock.ms - 600_000;
    const lost = Array.from({ length: 1700 }, (_, n) => ({ callback: `${n}`, state: `${n}`, version: 1, dueAt }));
    const unfinished: Ticket[] = [];
    const overdue = async (_: number, after: TicketDraft | undefined, limit: number) =>
      lost.slice(lost.indexOf(after!) + 1).slice(0, limit);
    const ports = {
      clock,
      openCallbacks: { overdue },
      lanes: { names: async () => [] },
      publisher: { ticket: async (draft: TicketDraft) => unfinished.push(ticketFor(draft, clock.ms).ticket) },
      observer: { reconciled: () => {} },
    };
    const mayRun = async () => unfinished.every(({ wakeAt }) => clock.ms - wakeAt < 30_000);
    const reconciler = new Reconciler(ports as unknown as Ports, mayRun);
    for (let left = 3; left > 0; left--, clock.ms += 5000) await reconciler.run();
    expect(unfinished.map(({ callback }) => callback)).toEqual(lost.map(({ callback }) => callback));
  });

  it("waits longer for a lane's ticket than a backlog can delay it, and then restarts the lane", async () => {
    const clock = manualClock();
    const holder = { key: 'key', stateId: 'state', round: 1 };
    const state = { status: 'pending', parked: 'lane', round: 1, version: 1 };
    const checks: number[] = [];
    const repairs: number[] = [];
    const ports = {
      clock,
      openCallbacks: { overdue: async () => [] },
      lanes: {
        names: async (after?: string) => (after ? [] : ['lane']),
        holder: async () => (checks.push(clock.ms), holder),
      },
      store: { load: async () => ({ ...holder, state }) },
      publisher: { ticket: async () => repairs.push(clock.ms) },
      observer: { reconciled: () => {} },
    };
    const reconciler = new Reconciler(ports as unknown as Ports, async () => true);
    for (let left = 15; left > 0; left--, clock.ms += 5000) await reconciler.run();
    expect(repairs.map((at) => at - checks[0])).toEqual([40_000]);
  });
});
