import type { Settings } from '../config/settings.js';
import type { KafkaClient, NewTopic } from './client/client.js';
import { hasCode } from './client/errors.js';
import { explain } from './errors.js';
import { minInSyncFor, type PlannedTopic, REPLICAS } from './topic-plan.js';

/** Returns false if another instance has created them first. */
export async function createTopics(client: KafkaClient, missing: PlannedTopic[], settings: Settings): Promise<boolean> {
  const names = missing.map(({ name }) => name).join(', ');
  const stillMissing = (why: string): Error =>
    new Error(`missing topics: ${names}. ${why}; create them as \`callbackd topics\` shows`);
  if (!settings.createTopics) throw stillMissing('CALLBACKD_CREATE_TOPICS is false');

  return createReplicated(client, missing, REPLICAS)
    .catch((error) => {
      // A hosted cluster may forbid choosing the replication or the segment time. Its defaults then apply.
      if (!hasCode(error, 'POLICY_VIOLATION', 'INVALID_CONFIG')) throw error;
      return client.createTopics(newTopics(missing, { 'segment.ms': undefined }));
    })
    .catch((error) => {
      const isForbidden = hasCode(error, 'TOPIC_AUTHORIZATION_FAILED');
      throw stillMissing(isForbidden ? 'This user may not create or describe them' : explain(error));
    });
}

/**
 * Tries one replica fewer each time that the cluster refuses. Counting the brokers in the metadata would not do, since
 * that leaves out a broker that is restarting.
 */
async function createReplicated(client: KafkaClient, topics: PlannedTopic[], replicas: number): Promise<boolean> {
  try {
    const overrides = { 'min.insync.replicas': String(minInSyncFor(replicas)) };
    return await client.createTopics(newTopics(topics, overrides, replicas));
  } catch (error) {
    if (!hasCode(error, 'INVALID_REPLICATION_FACTOR') || replicas === 1) throw error;
    // A cluster with too few brokers for its own default is still starting. This call then fails, and the caller
    // retries.
    await client.createTopics([{ name: topics[0]!.name }], { validateOnly: true });
    return createReplicated(client, topics, replicas - 1);
  }
}

function newTopics(planned: PlannedTopic[], overrides: NewTopic['config'], replicationFactor?: number): NewTopic[] {
  return planned.map(({ name, partitions, config }) => ({
    name,
    partitions,
    replicationFactor,
    config: { ...config, ...overrides },
  }));
}
