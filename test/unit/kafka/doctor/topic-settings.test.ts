import { expect, it } from 'vitest';
import { DAY } from '../../../../src/domain/text/duration.js';
import { checkReplication, checkRetention, checkWrites } from '../../../../src/kafka/doctor/topic-settings.js';
import { topicPlan } from '../../../../src/kafka/topic-plan.js';

const settings = { topicPrefix: 'pay', createTopics: true, retention: 30 * DAY };
const topics = (changed = '', config = {}, inSync = 3) =>
  topicPlan(settings).topics.map((topic) => ({
    name: topic.name,
    replicas: 3,
    inSync: topic.name === `pay.${changed}` ? inSync : 3,
    config: { 'min.insync.replicas': '2', ...topic.config, ...(topic.name === `pay.${changed}` && config) },
  }));

it('finds no fault with the topics that the service creates', () => {
  expect([
    ...checkRetention(topics(), settings),
    ...checkWrites(topics(), settings),
    checkReplication(topics(), 3),
  ]).toMatchObject([{ status: 'ok' }, { status: 'ok' }]);
});

it.each([
  ['retry.2h', { 'retention.ms': '3600000' }, 'fail', /for 1h, but its tickets wait 2h/, /retention.ms=266400000/],
  ['retry.2h', { 'retention.ms': '7800000' }, 'warn', /a short outage/, /--topic pay.retry.2h/],
  ['requested', { 'retention.ms': '-1' }, 'warn', /for ever, longer than CALLBACKD_RETENTION/, /raise/],
  ['requested', { 'cleanup.policy': 'compact,delete' }, 'fail', /compacted/, /cleanup.policy=delete/],
  [
    'requested',
    { 'retention.ms': String(28 * DAY), 'segment.ms': String(7 * DAY) },
    'warn',
    /up to 35d/,
    /retention.ms=2419200000,segment.ms=86400000/,
  ],
  [
    'requested',
    { 'message.timestamp.type': 'CreateTime', 'message.timestamp.before.max.ms': '9223372036854775807' },
    'warn',
    /old one can be deleted unread/,
    /type=LogAppendTime/,
  ],
  ['outcome', { 'cleanup.policy': 'compact' }, 'warn', /compacted/, /cleanup.policy=delete/],
  ['retry.5s', { 'retention.bytes': '1000000' }, 'warn', /a backlog/, /retention.bytes=-1/],
])('reports the retention of %s with %j', (name, config, status, detail, fix) => {
  expect(checkRetention(topics(name, config), settings)).toEqual([
    { check: 'retention', status, detail: expect.stringMatching(detail), fix: expect.stringMatching(fix) },
  ]);
});

it('names a topic on which one broker alone may acknowledge a write', () => {
  expect(checkReplication(topics('outcome', { 'min.insync.replicas': '1' }), 3).detail).toMatch(/on pay.outcome$/);
});

it.each(['message.timestamp.before.max.ms', 'message.timestamp.difference.max.ms'])(
  "accepts the producers' timestamps if %s refuses old ones",
  (limit) => {
    const config = { 'message.timestamp.type': 'CreateTime', [limit]: String(DAY) };
    expect(checkRetention(topics('requested', config), settings)).toMatchObject([{ status: 'ok' }]);
  },
);

it.each([
  ['outcome', {}, 1, 'fail', /refuses writes: a partition has 1 of the 2/],
  ['retry.5s', { 'min.insync.replicas': '4' }, 3, 'warn', /needs 4 replicas in sync but has only 3/],
  ['retry.5s', { 'max.message.bytes': '100' }, 3, 'fail', /takes only 100 bytes/],
  ['outcome', { 'max.message.bytes': '10000' }, 3, 'warn', /an outcome with much metadata/],
])('checks writes to %s with %j and %i replicas in sync', (name, config, inSync, status, detail) => {
  expect(checkWrites(topics(name, config, inSync), settings)).toMatchObject([
    { status, detail: expect.stringMatching(detail) },
  ]);
});
