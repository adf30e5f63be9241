import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type AcceptedCallback, isOpen } from '../../../../src/domain/callback/callback.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../../../src/domain/text/duration.js';
import {
  claimed,
  claimOutlastsAttempt,
  isClaimRunning,
  parked,
  waiting,
} from '../../../../src/domain/callback/lifecycle.js';
import { ACKNOWLEDGED, at, draft, withState, refused, T0, afterAttempt, ROUTE } from '../drafts.js';

/** Fails every attempt of a callback, and returns the waits between them and the final state. */
function failThroughout(callback: AcceptedCallback, durationMs = 0, random = 0) {
  const waits: number[] = [];
  for (;;) {
    const endedAt = callback.state.dueAt! + durationMs;
    callback = afterAttempt(callback, refused(500), durationMs, random);
    if (!isOpen(callback.state)) return { waits, state: callback.state };
    waits.push(callback.state.dueAt! - endedAt);
  }
}

describe('the first attempt', () => {
  it.each([
    ['at once', {}, T0],
    ['a delay after the record', { delay: 30 * MINUTE }, T0 + 30 * MINUTE],
    ['at deliverAt', { deliverAt: T0 + DAY }, T0 + DAY],
    ['before deliverAt, by a negative delay', { deliverAt: T0 + DAY, delay: -5 * MINUTE }, T0 + DAY - 5 * MINUTE],
  ])('is due %s', (_name, request, dueAt) => {
    expect(draft(request, {}, T0 + 7).state.dueAt).toBe(dueAt);
  });

  it("is not delayed by a producer's clock that runs ahead", () => {
    expect(draft({}, {}, T0 - HOUR).state.dueAt).toBe(T0 - HOUR);
  });

  it('is `scheduled` until its time, and `pending` if it is postponed after that', () => {
    const callback = draft({ delay: MINUTE });
    expect(waiting(callback, T0 + MINUTE, at(T0)).status).toBe('scheduled');
    expect(waiting(callback, T0 + 2 * MINUTE, at(T0 + MINUTE)).status).toBe('pending');
  });
});

describe('a ladder', () => {
  it('uses every step once, each from the end of the attempt before it', () => {
    const { waits, state } = failThroughout(draft({}, { name: 'stepped' }), 700);
    expect(waits.map((ms) => ms / SECOND)).toEqual([1, 5, 10, 30, 60, 300, 600, 1800, 3600, 7200]);
    expect(state).toMatchObject({ status: 'failed', reason: 'exhausted', attempts: 11, dueAt: undefined });
  });

  it('repeats its last step, for about 26 hours by default', () => {
    const { waits, state } = failThroughout(draft());
    expect(state.attempts).toBe(22);
    expect(waits.slice(9)).toEqual(Array(12).fill(2 * HOUR));
    expect(Math.round((state.finishedAt! - T0) / HOUR)).toBe(26);
  });

  it('makes maxAttempts attempts, and jitter only adds to a step', () => {
    const policies = fc.record({
      ladder: fc.array(fc.integer({ min: 100, max: 366 * DAY }), { minLength: 1, maxLength: 12 }),
      maxAttempts: fc.integer({ min: 1, max: 30 }),
      jitter: fc.double({ min: 0, max: 1, noNaN: true }),
    });
    const randoms = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true });
    const property = fc.property(policies, randoms, (policy, random) => {
      const { waits, state } = failThroughout(draft({}, policy), 40, random);
      expect(state).toMatchObject({ attempts: policy.maxAttempts, version: 2 * policy.maxAttempts });
      for (const [index, wait] of waits.entries()) {
        const step = policy.ladder[index] ?? policy.ladder.at(-1)!;
        expect(wait).toBeGreaterThanOrEqual(step);
        expect(wait).toBeLessThanOrEqual(step * (1 + policy.jitter) + 1);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it.each([
    [429, MINUTE, MINUTE],
    [503, MINUTE, MINUTE],
    [429, SECOND, 5 * SECOND],
  ])('after a %i with Retry-After %i ms, waits %i ms', (status, asked, wait) => {
    expect(afterAttempt(draft(), refused(status, asked)).state.dueAt).toBe(T0 + wait);
  });

  it('is cut short by expiresAt, if that comes before the next step', () => {
    expect(afterAttempt(draft({ expiresAt: T0 + SECOND }), refused(500)).state.dueAt).toBe(T0 + SECOND);
  });
});

describe('an attempt', () => {
  it.each([
    [ACKNOWLEDGED, 'delivered', undefined],
    [refused(410), 'failed', 'gone'],
    [refused(404), 'retrying', undefined],
    [{ kind: 'unreachable', error: 'blocked_address', detail: '' } as const, 'failed', 'blocked_address'],
    [{ kind: 'unreachable', error: 'dns_failure', detail: '' } as const, 'retrying', undefined],
  ])('that ends in %j leaves its callback %s', (result, status, reason) => {
    const { state } = afterAttempt(draft(), result);
    expect([state.status, state.reason, state.attempts, state.claimed]).toEqual([status, reason, 1, undefined]);
  });

  it('has a claim that lasts its time-out plus 10 s, and may start only in the first 10 s of that claim', () => {
    const claim = withState(draft(), claimed(draft(), ROUTE, at(T0)));
    expect([24_999, 25_000].map((ms) => isClaimRunning(claim.state, T0 + ms))).toEqual([true, false]);
    expect([9999, 10_000].map((ms) => claimOutlastsAttempt(claim, T0 + ms))).toEqual([true, false]);
    expect(claim.state.attempts).toBe(0);
  });
});

describe('parking', () => {
  it('spends no attempt, and records when the callback began to wait for its destination', () => {
    const waiting = withState(draft(), parked(draft(), 'destination', at(T0 + MINUTE)));
    expect(waiting.state).toMatchObject({
      status: 'pending',
      attempts: 0,
      parked: 'destination',
      heldSince: T0 + MINUTE,
    });
    expect(claimed(waiting, ROUTE, at(T0 + HOUR))).toMatchObject({ parked: undefined, heldSince: undefined });
  });

  it("keeps a callback's destination only while the callback is open", () => {
    expect(afterAttempt(draft(), refused(500)).state.destination).toBe(ROUTE.destination);
    expect(afterAttempt(draft(), ACKNOWLEDGED).state.destination).toBeUndefined();
  });
});
