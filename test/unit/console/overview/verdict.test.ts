import { describe, expect, it } from 'vitest';
import { verdictOf } from '../../../../console/src/overview/verdict.js';

const topic = (name, fields = {}) => ({ topic: `callback.${name}`, waiting: 0, overdueSeconds: 0, ...fields });
const tiers = (tier = {}, rest = {}) => ({
  items: [{ tier: '2h', seconds: 7200, ...topic('retry.2h', tier) }],
  requested: topic('requested'),
  commands: topic('internal.command'),
  workers: 1,
  ...rest,
});
const destination = (fields): any => ({
  tenant: 'shop-42',
  host: 'shop.example',
  state: 'healthy',
  attempts: 10,
  failures: 0,
  failingSince: null,
  ...fields,
});
const FAILING = destination({ state: 'failing', failures: 10, failingSince: '2026-01-05T10:00:00Z' });

describe("the overview's verdict", () => {
  it.each([
    ['a million wait in a tier', tiers({ waiting: 1e6 }), [], 'All is well'],
    ['a tier is a moment late', tiers({ waiting: 5, overdueSeconds: 3 }), [], 'All is well'],
    ['a destination has recovered', tiers(), [destination({ failures: 9 })], 'All is well'],
    ['a destination fails', tiers({ waiting: 1e6 }), [FAILING], 'It’s them: 1 destination is failing'],
    [
      'one has been quiet since it failed',
      tiers(),
      [{ ...FAILING, attempts: 0, failures: 0 }],
      'It’s them: 1 destination is failing',
    ],
    ['a breaker is open', tiers(), [destination({ state: 'down' })], 'It’s them: 1 destination is failing'],
    ['a tier is overdue', tiers({ waiting: 1, overdueSeconds: 95 }), [FAILING], 'It’s us: callbackd is 1m 35s behind'],
    [
      'requests are overdue',
      tiers({}, { requested: topic('requested', { waiting: 9, overdueSeconds: 12 }) }),
      [],
      'It’s us: callbackd is 12s behind',
    ],
    ['a tier is unread', tiers({ waiting: 1, overdueSeconds: null }), [], 'It’s us: no worker reads callback.retry.2h'],
    ['no worker reports', tiers({}, { workers: 0 }), [], 'It’s us: no worker is running'],
  ])('names the right side when %s', (_, view, destinations, title) => {
    expect(verdictOf(view, destinations).title).toBe(title);
  });
});
