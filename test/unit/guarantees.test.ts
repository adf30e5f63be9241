import { describe, expect, it } from 'vitest';
import { keyOf, webhookIdOf } from '../../src/domain/callback/ids.js';
import { violations, expectGuarantees, type History, type Seen } from '../support/guarantees/judge.js';

// The judge of the simulation and of the fault tests is tested here, to show that it can fail.

const T = Date.UTC(2026, 0, 1);
const request = (id: string, fields = {}) => ({
  at: T,
  record: { id, tenant: 'shop', body: 'paid', ladder: ['5s'], ...fields },
});
const command = (action: string, ms: number, fields = {}) => ({
  at: T + ms,
  record: { action, id: 'a', tenant: 'shop', ...fields },
});
const seen = (id: string, attempt: number, ms: number, status: number, fields: Partial<Seen> = {}): Seen => ({
  at: T + ms,
  answeredAt: T + ms + 10,
  status,
  text: 'paid',
  headers: { 'webhook-id': webhookIdOf(keyOf('shop', id)), 'callbackd-attempt': String(attempt) },
  ...fields,
});
const outcome = (id: string, attempts: number, ms: number, fields = {}) => ({
  eventId: id,
  id,
  tenant: 'shop',
  status: 'delivered',
  reason: null,
  round: 1,
  attempts,
  finishedAt: new Date(T + ms).toISOString(),
  ...fields,
});

const KEPT: History = {
  produced: [request('a')],
  received: [seen('a', 1, 0, 500), seen('a', 2, 5010, 200)],
  outcomes: [outcome('a', 2, 5020)],
  slackMs: 100,
};
const SECOND_ROUND = { outcomes: [...KEPT.outcomes, outcome('a', 0, 9000, { round: 2 })] };
const retryAfterSeeing = (status: string) => ({
  ...command('retry', 8000),
  caller: { saw: { a: { round: 1, status } }, isConfirmed: true, includeDelivered: false },
});
const [FIRST, SECOND] = KEPT.received;
const secondAt = (ms: number) => ({ received: [FIRST, seen('a', 2, ms, 200)], outcomes: [outcome('a', 2, ms + 10)] });
const firstTwice = {
  received: [FIRST, seen('a', 1, 25_000, 500), seen('a', 2, 30_010, 200)],
  outcomes: [outcome('a', 2, 30_020)],
};

/** Builds a history of callbacks that are each sent once, `gapMs` apart. */
function many(count: number, gapMs: number, fields = {}, overrides: Partial<Seen> = {}): Partial<History> {
  const ids = Array.from({ length: count }, (_, index) => String(index));
  return {
    produced: ids.map((id) => request(id, fields)),
    received: ids.map((id, index) => seen(id, 1, index * gapMs, 200, overrides)),
    outcomes: ids.map((id, index) => outcome(id, 1, index * gapMs + 10)),
  };
}

describe('the judge', () => {
  it.each<[string, Partial<History>]>([
    ['a retry on time', {}],
    ['an outcome that is published twice', { outcomes: [...KEPT.outcomes, ...KEPT.outcomes] }],
    [
      'a repeat of what a crash caught in flight',
      { ...firstTwice, faults: [{ kind: 'crash', from: T + 5, to: T + 9000 }] },
    ],
    ['a delay within 30 s of an outage', { ...secondAt(89_000), faults: [{ kind: 'kafka', from: T, to: T + 60_000 }] }],
    [
      'an attempt that a command brought forward',
      { ...secondAt(1000), produced: [request('a'), command('retry', 900)] },
    ],
  ])('accepts %s', (_, change) => {
    expect(expectGuarantees({ ...KEPT, ...change })).toMatchObject({ callbacks: 1, attempts: 2 });
  });

  it.each<[string, Partial<History>]>([
    ['has no outcome for round 1', { outcomes: [] }],
    ['0 rejections of b as invalid', { produced: [request('a'), { ...request('b'), rejected: 'invalid' }] }],
    ['a round has one outcome', { outcomes: [...KEPT.outcomes, outcome('a', 2, 5021)] }],
    ['of which the receiver saw 1', { received: [SECOND] }],
    ['with no grounds', { received: [FIRST, { ...SECOND, status: 500 }] }],
    ['attempt 1 was acknowledged', { received: [{ ...FIRST, status: 200 }, SECOND] }],
    ['ignored the retry', { produced: [request('a'), command('retry', 9000)] }],
    ['ignored the retry', { produced: [request('a'), retryAfterSeeing('delivered')] }],
    ['after its acknowledgement', { produced: [request('a'), retryAfterSeeing('retrying')], ...SECOND_ROUND }],
    [
      'in more than one round',
      {
        produced: [request('a'), command('retry', 1000, { url: 'once' }), command('retry', 8000)],
        received: [
          FIRST,
          { ...SECOND, sentTo: 'once', round: 1 },
          seen('a', 1, 8000, 200, { sentTo: 'once', round: 2 }),
        ],
      },
    ],
    ['2 rounds for 0 retries', SECOND_ROUND],
    ['its cancel came first', { produced: [command('cancel', 0), request('a')] }],
    [
      'despite the cancel',
      { ...secondAt(60_010), produced: [request('a', { ladder: ['1m'] }), command('cancel', 1000)] },
    ],
    [
      'though its cancel was on Kafka',
      { produced: [request('a'), command('cancel', 2900)], faults: [{ kind: 'restart', from: T + 20, to: T + 5000 }] },
    ],
    [
      'after 10 ms of seen outage',
      {
        received: [{ ...FIRST, status: 503 }],
        outcomes: [
          outcome('a', 1, 60_000, { status: 'failed', reason: 'unreachable', dueAt: new Date(T).toISOString() }),
        ],
      },
    ],
    [
      'a callback ends when it expires',
      {
        produced: [request('a', { expiresAt: T + 1000 })],
        received: [],
        outcomes: [outcome('a', 0, 60_000, { status: 'expired' })],
        faults: [{ kind: 'pause', tenant: 'shop', from: T, to: T + 60_000 }],
      },
    ],
    ['refused 100 of 100', { ...many(100, 1, {}, { status: 429 }), tenants: { shop: { takesPerSecond: 10 } } }],
    ['1 ms early', secondAt(5009)],
    ['1000 ms early', { produced: [request('a', { delay: '1s' })] }],
    ['after it had expired', { produced: [request('a', { expiresAt: T + 1000 })] }],
    ['after its end', { outcomes: [outcome('a', 2, 4000)] }],
    ['began 190 ms later', secondAt(5200)],
    ['began 85990 ms later', { ...secondAt(91_000), faults: [{ kind: 'kafka', from: T, to: T + 60_000 }] }],
    ['no step is sent twice', { ...firstTwice, faults: [{ kind: 'restart', from: T, to: T + 9000 }] }],
    ['no step is sent twice', { ...firstTwice, faults: [{ kind: 'crash', from: T + 2000, to: T + 9000 }] }],
    ['arrived as "pay"', { received: [FIRST, { ...SECOND, text: 'pay' }] }],
    ['nobody asked for', { received: [FIRST, SECOND, seen('b', 1, 0, 200)] }],
    ['before shop/0 had ended', many(2, 5, { orderingKey: 'order' })],
    ['got over 65 requests', { ...many(66, 15), tenants: { shop: { ratePerSecond: 50 } } }],
    ['its rate went unused', { ...many(200, 40), tenants: { shop: { ratePerSecond: 50 } } }],
    ['had 2 requests in flight', { ...many(2, 5), tenants: { shop: { concurrency: 1 } } }],
    ['a pause holds', { faults: [{ kind: 'pause', tenant: 'shop', from: T + 100, to: T + 9000 }] }],
    ['gets only probes', many(14, 500, {}, { status: 503, instance: 'one' })],
    ['nothing holds an offset', { handled: [{ from: T, to: T + 3_600_000 }] }],
    ['the reconciler issues no needless ticket', { reconciled: 1 }],
  ])('finds "%s"', (violation, change) => {
    expect(violations({ ...KEPT, ...change }).join('\n')).toContain(violation);
  });

  it('refuses an empty history', () => {
    expect(() => expectGuarantees({ produced: [], received: [], outcomes: [] })).toThrow('empty');
  });
});
