import { describe, expect, it } from 'vitest';
import { verdictOf } from '../../../../console/src/overview/verdict.js';

const topic = (name, fields = {}) => ({ topic: `callback.${name}`, waiting: 0, overdueSeconds: 0, ...fields });
const tiers = (tier = {}, rest = {}) => ({
  tiers: {
    value: {
      items: [{ tier: '2h', seconds: 7200, ...topic('retry.2h', tier) }],
      requested: topic('requested'),
      commands: topic('internal.command'),
      sources: [],
      workers: 1,
      ...rest,
    },
  },
});
/** A page holds at most 100 destinations. */
function destinations({ theirs = 0, ours = 0, ownFaults = [] as string[] } = {}) {
  const listed = (fault, length) => Array.from({ length }, (_, n) => ({ tenant: `${fault}-${n}`, fault }));
  const items = [...listed('theirs', theirs), ...listed('ours', ours), { tenant: 'well', fault: null }].slice(0, 100);
  return { destinations: { value: { items, faults: { theirs, ours }, ownFaults } } };
}
const stores = (problems = {}) => ({ stores: { value: { mongodb: null, kafka: null, ...problems } } });
const verdict = (...changes) =>
  verdictOf(Object.assign({ pause: { value: { paused: false } } }, stores(), tiers(), destinations(), ...changes));

const source = (fields) =>
  tiers(
    {},
    {
      sources: [
        { name: 'payments', topic: 'payments.events', waiting: 0, overdueSeconds: 0, problem: null, ...fields },
      ],
    },
  );

const FAILING = destinations({ theirs: 1 });

describe("the overview's verdict", () => {
  it.each([
    ['a million wait in a tier', [tiers({ waiting: 1e6 })], 'All is well'],
    ['a tier is a moment late', [tiers({ waiting: 5, overdueSeconds: 3 })], 'All is well'],
    ['a destination fails', [tiers({ waiting: 1e6 }), FAILING], 'It’s them: 1 destination is failing'],
    [
      'more fail than a page holds',
      [destinations({ theirs: 130, ours: 2 })],
      'It’s them: 130 destinations are failing',
    ],
    ['our guard refuses one', [destinations({ ours: 1 })], 'It’s us: callbackd’s own settings refuse 1 destination'],
    [
      'a key is missing',
      [destinations({ theirs: 1, ownFaults: ['no key'] })],
      'It’s us: callbackd can’t send some callbacks',
    ],
    ['a tier is overdue', [tiers({ waiting: 1, overdueSeconds: 95 }), FAILING], 'It’s us: callbackd is 1m 35s behind'],
    [
      'requests are overdue',
      [tiers({}, { requested: topic('requested', { waiting: 9, overdueSeconds: 12 }) })],
      'It’s us: callbackd is 12s behind',
    ],
    ['a tier is unread', [tiers({ waiting: 1, overdueSeconds: null })], 'It’s us: no worker reads callback.retry.2h'],
    ['a source is read on time', [source({ waiting: 40 })], 'All is well'],
    ['a source is overdue', [source({ waiting: 40, overdueSeconds: 60 })], 'It’s us: the source payments is 1m behind'],
    [
      'a source is missing or forbidden',
      [source({ waiting: null, problem: 'no such topic' }), FAILING],
      'It’s us: the source payments can’t be read',
    ],
    ['no worker reports', [tiers({}, { workers: 0 })], 'It’s us: no worker is running'],
    ['everything is paused', [FAILING, { pause: { value: { paused: true } } }], 'It’s us: all sending is paused'],
    ['MongoDB is away', [stores({ mongodb: 'refused' }), { tiers: {} }], 'It’s us: MongoDB is unavailable'],
    ['both stores are away', [stores({ mongodb: 'no', kafka: 'no' })], 'It’s us: MongoDB and Kafka are unavailable'],
    ['the service is away', [{ stores: { error: 'no reply' } }], 'It’s us: callbackd is not answering'],
    ['one call fails', [{ destinations: { error: 'too slow' } }], 'It’s us: callbackd can’t report its state'],
  ])('names the right side when %s', (_, changes, title) => {
    expect(verdict(...changes).title).toBe(title);
  });

  it.each(['stores', 'tiers', 'destinations', 'pause'])('is withheld until the reading of the %s is in', (name) => {
    expect(verdict({ [name]: {} }).title).toBe('Checking…');
  });

  it.each([
    [2, 'theirs-0 and theirs-1 are'],
    [9, 'and 6 more are'],
    [130, 'and others are'],
  ])('of %i failing tenants, counts the unnamed ones only if it knows them all', (theirs, text) => {
    expect(verdict(destinations({ theirs })).detail).toContain(text);
  });
});
