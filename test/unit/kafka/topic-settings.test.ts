import { expect, it } from 'vitest';
import { DAY } from '../../../src/callback/duration.js';
import { judgeReplication, judgeRetention } from '../../../src/kafka/inspect/topic-settings.js';
import { topicPlan } from '../../../src/kafka/topic-plan.js';

const settings = { topicPrefix: 'pay', createTopics: true, retention: 30 * DAY };
const topics = (changed = '', config = {}) =>
  topicPlan(settings).topics.map((topic) => ({
    name: topic.name,
    replicas: 3,
    config: { 'min.insync.replicas': '2', ...topic.config, ...(topic.name === `pay.${changed}` && config) },
  }));

it('finds no fault with the topics that the service makes', () => {
  expect([...judgeRetention(topics(), settings), judgeReplication(topics(), 3)]).toMatchObject([
    { status: 'ok' },
    { status: 'ok' },
  ]);
});

it.each([
  ['retry.2h', { 'retention.ms': '3600000' }, 'fail', /for 1h, but its tickets wait 2h/, /retention.ms=266400000/],
  ['retry.2h', { 'retention.ms': '7800000' }, 'warn', /a short outage/, /--topic pay.retry.2h/],
  ['requested', { 'retention.ms': '-1' }, 'warn', /for ever, longer than CALLBACKD_RETENTION/, /raise/],
  ['requested', { 'cleanup.policy': 'compact,delete' }, 'fail', /compacted/, /cleanup.policy=delete/],
  ['retry.5s', { 'retention.bytes': '1000000' }, 'warn', /a backlog/, /retention.bytes=-1/],
])('judges %s with %j', (name, config, status, detail, fix) => {
  expect(judgeRetention(topics(name, config), settings)).toEqual([
    { check: 'retention', status, detail: expect.stringMatching(detail), fix: expect.stringMatching(fix) },
  ]);
});

it('names a topic that one broker alone may acknowledge', () => {
  expect(judgeReplication(topics('outcome', { 'min.insync.replicas': '1' }), 3).detail).toMatch(/on pay.outcome$/);
});
