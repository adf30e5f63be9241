import { describe, expect, it } from 'vitest';
import { afterAttempt, afterOurFault, mergeHealth, UNKNOWN_HEALTH } from '../../../../src/domain/destination/health.js';
import { afterDisabling, afterReview, nextReviewAt } from '../../../../src/domain/destination/notices.js';
import { NEVER_UP, seenUp, uptimeBetween } from '../../../../src/domain/destination/uptime.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../../../src/domain/text/duration.js';
import { ACKNOWLEDGED, refused, T0 } from '../drafts.js';

const limits = { failingAfter: 15 * MINUTE, disableAfter: 5 * DAY, retention: 30 * DAY };
const ENDPOINT = { destination: '4:shop/orders', tenant: 'shop', endpoint: 'orders', host: 'shop.example' };
const ORIGIN = { destination: 'https://shop.example/ shop', tenant: 'shop', host: 'shop.example' };
const BLOCKED = { kind: 'unreachable', error: 'blocked_address', detail: '' };

/** Each attempt is its time after T0, and its status or result. */
function healthAfter(attempts: [number, any][], from = UNKNOWN_HEALTH, isEndpoint = true) {
  return attempts.reduce((health, [ms, answer]) => {
    const result = answer === 200 ? ACKNOWLEDGED : typeof answer === 'number' ? refused(answer) : answer;
    const rest = { unansweredInARow: 0, servedLastSecond: 0, wasPaced: false, isEndpoint };
    return afterAttempt(health, { result, sentAt: T0 + ms, now: T0 + ms, ...rest });
  }, from);
}
const storedAfter = (attempts, identity: any = ENDPOINT, notices?) => ({
  ...identity,
  revision: 1,
  notices,
  health: healthAfter(attempts, UNKNOWN_HEALTH, identity === ENDPOINT),
});
const failures = (...times: number[]): [number, number][] => times.map((ms) => [ms, 500]);
const gone = (count: number, from = 0): [number, number][] => Array.from({ length: count }, () => [from, 410]);

function review(stored, ms: number, { gaps = [] as any[], ...rest }: any = {}) {
  const now = T0 + ms;
  const uptime = { seenAt: now, gaps: gaps.map(([from, to]) => ({ from: T0 + from, to: T0 + to })) };
  return afterReview(stored, { now, limits, uptime, pause: { paused: false }, open: 1, isOnTime: true, ...rest });
}
const typesIn = ({ unpublished = [] }: any) => unpublished.map(({ type }) => type);

describe('destination.failing', () => {
  const once = storedAfter(failures(0));

  it('is announced after the limit, and once for an outage', () => {
    expect(typesIn(review(once, 15 * MINUTE - 1))).toEqual([]);
    const notices = review(once, 15 * MINUTE);
    expect(notices.unpublished).toMatchObject([{ type: 'destination.failing', open: 1, lastStatusCode: 500 }]);
    expect(review(storedAfter(failures(0, HOUR), ENDPOINT, notices), HOUR).unpublished).toEqual(notices.unpublished);
  });

  it.each([
    ['callbackd was down', once, { gaps: [[SECOND, HOUR - MINUTE]] }],
    ['the tenant is paused', once, { pause: { paused: true } }],
    ['the tenant has just been resumed', once, { pause: { paused: false, resumedAt: T0 + HOUR - MINUTE } }],
    ['the endpoint has been removed', once, { pause: undefined }],
    ['its retry is late by our fault', once, { isOnTime: false }],
    ['one callback failed, and none waits', once, { open: 0 }],
    [
      'our guard refuses it',
      storedAfter([
        [0, BLOCKED],
        [HOUR, BLOCKED],
      ]),
      {},
    ],
    [
      'our guard refused it until now',
      storedAfter([
        [0, BLOCKED],
        [HOUR, 500],
      ]),
      {},
    ],
    ['a fault of ours kept it from being called', { ...once, health: afterOurFault(once.health, T0 + MINUTE) }, {}],
  ])('is not announced after an hour if %s, and the next review is not due at once', (_, stored, circumstances) => {
    const notices = review(stored, HOUR, circumstances);
    expect(typesIn(notices)).toEqual([]);
    expect(nextReviewAt({ ...stored, notices }, limits) ?? Infinity).toBeGreaterThan(T0 + HOUR);
  });

  it('is put off only for as long as retries are late', () => {
    const notices = review(once, HOUR, { isOnTime: false });
    expect(nextReviewAt({ ...once, notices }, limits)).toBe(T0 + HOUR + 5 * SECOND);
  });

  it('is followed by a recovery even if the destination is failing again by the next review', () => {
    const stored = storedAfter(
      [
        [0, 500],
        [HOUR, 200],
        [HOUR + 1, 500],
      ],
      ENDPOINT,
      review(once, 15 * MINUTE),
    );
    expect(nextReviewAt(stored, limits)).toBe(0);
    const { unpublished } = review(stored, HOUR + SECOND);
    expect(unpublished).toMatchObject([
      {},
      { type: 'destination.recovered', failingSince: new Date(T0).toISOString() },
    ]);
  });

  it('costs the leader nothing for a destination that fails now and then', () => {
    expect(
      nextReviewAt(
        storedAfter([
          [0, 500],
          [1, 200],
        ]),
        limits,
      ),
    ).toBeUndefined();
    expect(
      nextReviewAt(
        storedAfter([
          [0, 500],
          [1, 200],
          [2, 500],
        ]),
        limits,
      ),
    ).toBe(T0 + 2 + 15 * MINUTE);
  });
});

describe('an endpoint', () => {
  const reasonOf = (...args: Parameters<typeof review>) => review(...args).toDisable?.disablement.reason;
  const dead = storedAfter(failures(0, 5 * DAY));

  it('is disabled by a failure after the limit, and not by silence', () => {
    expect(reasonOf(dead, 5 * DAY)).toBe('failing');
    expect(reasonOf(storedAfter(failures(0, DAY)), 9 * DAY)).toBeUndefined();
  });

  it('is not disabled for our downtime, with `never`, or if it is only a URL', () => {
    expect(reasonOf(dead, 5 * DAY, { gaps: [[DAY, DAY + HOUR]] })).toBeUndefined();
    expect(reasonOf(dead, 5 * DAY, { limits: { ...limits, disableAfter: Infinity } })).toBeUndefined();
    expect(reasonOf(storedAfter([...failures(0), ...gone(10, 5 * DAY)], ORIGIN), 6 * DAY)).toBeUndefined();
  });

  it('is disabled by ten 410s in a row, also if two instances got them in one millisecond', () => {
    expect(reasonOf(storedAfter(gone(10)), MINUTE)).toBe('gone');
    expect(reasonOf(storedAfter([...gone(9), [1, 500], ...gone(9, 2)]), MINUTE)).toBeUndefined();
    const [a, b] = [healthAfter(gone(5)), healthAfter(gone(5, 1))];
    const health = mergeHealth(mergeHealth(a, b), a);
    expect(reasonOf({ ...dead, health }, MINUTE)).toBe('gone');
    expect(reasonOf({ ...dead, health: mergeHealth(a, a) }, MINUTE)).toBeUndefined();
    expect(reasonOf({ ...dead, health: mergeHealth(health, healthAfter([[0, 200]])) }, MINUTE)).toBeUndefined();
  });

  it('has its whole allowance again after a resume', () => {
    const pause = { paused: false, resumedAt: T0 + 6 * DAY };
    expect(reasonOf(storedAfter(failures(0, 10 * DAY)), 10 * DAY, { pause })).toBeUndefined();
    expect(reasonOf(storedAfter(failures(0, 11 * DAY)), 11 * DAY, { pause })).toBe('failing');
    expect(reasonOf(storedAfter([...gone(10), ...gone(9, 7 * DAY)]), 7 * DAY, { pause })).toBeUndefined();
    expect(reasonOf(storedAfter([...gone(10), ...gone(10, 7 * DAY)]), 7 * DAY, { pause })).toBe('gone');
  });

  it('is announced as disabled only if that took effect', () => {
    const decided = review(storedAfter(gone(10)), MINUTE);
    expect([decided, afterDisabling(decided, false), afterDisabling(decided, true)].map(typesIn)).toEqual([
      [],
      [],
      ['endpoint.disabled'],
    ]);
  });
});

describe('the uptime', () => {
  const seenAt = (times: number[], longestAskedMs = Infinity) =>
    times.reduce((uptime, ms) => seenUp(uptime, T0 + ms, longestAskedMs), NEVER_UP);

  it('leaves out a silence, and the time since the last sign of life', () => {
    expect(uptimeBetween(seenAt([0, 1000, 2000, HOUR, HOUR + 1000]), T0 - DAY, T0 + DAY)).toBe(3000);
  });

  it('stays small in a crash loop, and then claims less time than there was', () => {
    const uptime = seenAt(Array.from({ length: 1000 }, (_, n) => [n * MINUTE, n * MINUTE + 1000]).flat());
    expect(uptime.gaps).toHaveLength(200);
    expect(uptimeBetween(uptime, 0, Infinity)).toBeLessThanOrEqual(1000 * 1000);
  });

  it('forgets a gap that no limit reaches back to', () => {
    expect(seenAt([0, 1000, 2000, HOUR], 1500).gaps).toEqual([{ from: T0 + 2000, to: T0 + HOUR }]);
  });
});
