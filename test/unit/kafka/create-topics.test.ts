import { expect, it } from 'vitest';
import { loadSettings } from '../../../src/config/settings.js';
import type { KafkaClient } from '../../../src/kafka/client/client.js';
import { BrokerError, type ErrorCode } from '../../../src/kafka/client/errors.js';
import { createTopics } from '../../../src/kafka/create-topics.js';
import { topicPlan } from '../../../src/kafka/topic-plan.js';

const settings = loadSettings({});
const refusal = (code: ErrorCode) => new BrokerError(code, code);

/** The replicas and the settings that `requested` gets on such a cluster. */
async function createdOn({ brokers = 3, defaultReplicas = 1, forbidden = '' }) {
  let created;
  const client = {
    async createTopics(
      [{ replicationFactor: replicas = defaultReplicas, config = {} }],
      { validateOnly = false } = {},
    ) {
      if (replicas > brokers) throw refusal('INVALID_REPLICATION_FACTOR');
      if (config[forbidden] !== undefined) throw refusal('POLICY_VIOLATION');
      if (!validateOnly) created = { replicas, ...config };
      return true;
    },
  };
  await createTopics(client as unknown as KafkaClient, topicPlan(settings).topics, settings);
  return created;
}

it.each([
  [1, 1, '1'],
  [2, 2, '1'],
  [3, 3, '2'],
  [9, 3, '2'],
])('gives a topic on %i brokers %i replicas, of which %s must be in sync', async (brokers, replicas, inSync) => {
  expect(await createdOn({ brokers })).toMatchObject({ replicas, 'min.insync.replicas': inSync });
});

it('does not settle for fewer replicas on a cluster that still lacks the brokers for its own default', async () => {
  await expect(createdOn({ brokers: 2, defaultReplicas: 3 })).rejects.toThrow('missing topics');
});

it.each(['min.insync.replicas', 'segment.ms'])(
  'leaves %s to a hosted cluster that forbids setting it',
  async (forbidden) => {
    expect(await createdOn({ forbidden, defaultReplicas: 3 })).toMatchObject({
      replicas: 3,
      'message.timestamp.type': 'LogAppendTime',
    });
  },
);

it('plans every topic with CALLBACKD_PARTITIONS partitions, which must be at least one', () => {
  const { topics } = topicPlan(loadSettings({ CALLBACKD_PARTITIONS: '24' }));
  expect(new Set(topics.map(({ partitions }) => partitions))).toEqual(new Set([24]));
  expect(() => loadSettings({ CALLBACKD_PARTITIONS: '0' })).toThrow('from 1 to 1000');
});
