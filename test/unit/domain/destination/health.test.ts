import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import {
  afterAttempt,
  type DestinationHealth,
  needsSaving,
  mergeHealth,
  nextProbeAt,
  type Observation,
  stateOfHealth,
  unavailableSince,
  UNKNOWN_HEALTH,
} from '../../../../src/domain/destination/health.js';
import { HOUR, MINUTE, SECOND } from '../../../../src/domain/text/duration.js';
import { parked } from '../../../../src/domain/callback/lifecycle.js';
import { isGivenUp, parkedTicketOf } from '../../../../src/domain/scheduling/parked-ticket.js';
import { ACKNOWLEDGED, at, draft, withState, refused, T0 } from '../drafts.js';

/** An attempt that is sent `ms` after T0. An unanswered one always counts as the tenth in a row. */
type Attempt = [ms: number, result: any, durationMs?: number];

function after(attempts: Attempt[], from = UNKNOWN_HEALTH): DestinationHealth {
  return attempts.reduce((health, [ms, result, durationMs = 0]) => {
    const times = { sentAt: T0 + ms, now: T0 + ms + durationMs };
    const observation: Observation = { result, ...times, unansweredInARow: 10, servedLastSecond: 0, wasPaced: false };
    return afterAttempt(health, observation);
  }, from);
}

const everySecond = (from: number, count: number, result = refused(503)): Attempt[] =>
  Array.from({ length: count }, (_, index) => [from + index * SECOND, result]);

describe("a destination's state", () => {
  it.each<[string, Attempt[], number]>([
    [
      'healthy',
      [
        [0, refused(500)],
        [1, ACKNOWLEDGED],
      ],
      1,
    ],
    [
      'failing',
      [
        [0, ACKNOWLEDGED],
        [1, refused(500)],
      ],
      HOUR,
    ],
    [
      'failing',
      [
        [0, refused(503)],
        [1, refused(404)],
      ],
      1,
    ],
    [
      'down',
      [
        [0, refused(429)],
        [1, refused(503)],
      ],
      HOUR,
    ],
    ['throttled', [[0, refused(429)]], HOUR],
    ['throttled', [[0, refused(503, 5000)]], 1],
    [
      'throttled',
      [
        [0, refused(429)],
        [2000, ACKNOWLEDGED],
      ],
      59 * SECOND,
    ],
    [
      'healthy',
      [
        [0, refused(429)],
        [2000, ACKNOWLEDGED],
      ],
      MINUTE,
    ],
  ])('is %s after %j, at %i ms', (state, attempts, ms) => {
    expect(stateOfHealth(after(attempts), T0 + ms)).toBe(state);
  });

  it('is failing since the first failure after the last acknowledgement', () => {
    const attempts: Attempt[] = [
      [0, refused(500)],
      [1, ACKNOWLEDGED],
      [2, refused(503)],
      [3, refused(404)],
      [4, refused(429)],
    ];
    expect(after(attempts).failingSince).toBe(T0 + 2);
  });

  it('needs no save while the destination is healthy', () => {
    expect(needsSaving(after([[0, ACKNOWLEDGED]]), UNKNOWN_HEALTH)).toBe(false);
    expect(needsSaving(after([[0, refused(500)]]), UNKNOWN_HEALTH)).toBe(true);
  });

  it('is the same in whatever order two instances merge, and however often', () => {
    const result = fc.constantFrom(ACKNOWLEDGED, refused(500), refused(503), refused(429), refused(429, 5000));
    const attempts = fc.array(fc.tuple(fc.integer({ min: 1, max: 40_000 }), result, fc.boolean()), { maxLength: 30 });
    const property = fc.property(attempts, (all) => {
      let ms = 0;
      const timed = all.map(([gap, result, isFirst]) => ({ isFirst, attempt: [(ms += gap), result] as Attempt }));
      const [a, b] = [true, false].map((which) =>
        after(timed.filter((it) => it.isFirst === which).map((it) => it.attempt)),
      );
      const both = mergeHealth(a, b);
      expect(mergeHealth(b, a)).toEqual(both);
      expect(needsSaving(mergeHealth(both, a), both)).toBe(false);
      if (all.at(-1)?.[1] === ACKNOWLEDGED)
        expect(both).toMatchObject({ failingSince: undefined, downSince: undefined });
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('probes', () => {
  it.each([
    [5 * SECOND, SECOND],
    [MINUTE, 6 * SECOND],
    [HOUR, 10 * SECOND],
  ])('after an outage of %i ms are %i ms apart', (ms, gapMs) => {
    expect(
      nextProbeAt(
        after([
          [0, refused(503)],
          [ms, refused(503)],
        ]),
      ),
    ).toBe(T0 + ms + gapMs);
  });

  it('are the only requests once everything has been refused with 429 for a minute', () => {
    expect(unavailableSince(after(everySecond(0, 60, refused(429))))).toBeUndefined();
    expect(unavailableSince(after(everySecond(0, 61, refused(429))))).toBe(T0);
  });
});

describe('the time for which a destination has been seen down', () => {
  it('runs from one failed probe to the next, and while a probe hangs', () => {
    expect(after(everySecond(0, 6)).downMs).toBe(5 * SECOND);
    expect(
      after([
        [0, refused(503)],
        [SECOND, refused(504), 15 * SECOND],
      ]).downMs,
    ).toBe(16 * SECOND);
  });

  it('leaves out a gap in which no probe was sent', () => {
    expect(after([...everySecond(0, 3), ...everySecond(52 * SECOND, 4)]).downMs).toBe(5 * SECOND);
  });

  it('leaves out the time in which the destination was up', () => {
    expect(after([...everySecond(0, 3), [3000, ACKNOWLEDGED], ...everySecond(4000, 3)]).downMs).toBe(4 * SECOND);
  });
});

describe('a parked callback', () => {
  const quick = draft({}, { name: 'quick' });
  const ticketAt = (downMs: number, spentMs?: number) =>
    parkedTicketOf(withState(quick, { ...parked(quick, 'destination', at(T0)), downMs: spentMs }), downMs);

  it('is given up once its destination has been seen down for the sum of all its steps', () => {
    expect(isGivenUp(ticketAt(HOUR), HOUR + 155 * SECOND, T0 + HOUR)).toBe(false);
    expect(isGivenUp(ticketAt(HOUR), HOUR + 156 * SECOND, T0 + HOUR)).toBe(true);
  });

  it('is not given up for time in which its destination was not seen down, or for downtime before it was parked', () => {
    expect(isGivenUp(ticketAt(0), 3 * SECOND, T0 + 24 * HOUR)).toBe(false);
    expect(isGivenUp(ticketAt(0), 156 * SECOND, T0 + 150 * SECOND)).toBe(false);
  });

  it('counts the outage that it has waited through earlier in the round', () => {
    expect(isGivenUp(ticketAt(0, 150 * SECOND), 6 * SECOND, T0 + HOUR)).toBe(true);
  });
});
