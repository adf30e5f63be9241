import type { Settings } from '../../config/settings.js';
import type { Finding } from '../../runtime/finding.js';
import type { KafkaClient } from '../client/client.js';
import { explain } from '../errors.js';
import { checkReplication, checkRetention, checkWrites, type TopicDescription } from './topic-settings.js';

export async function checkMissing(
  client: KafkaClient,
  missing: string[],
  { createTopics }: Settings,
): Promise<Finding> {
  const check = 'topics';
  if (missing.length === 0) return { check, status: 'ok', detail: 'all are there' };
  const detail = `missing, or hidden from this user: ${missing.join(', ')}`;
  const fix = 'create them, and grant the ACLs, as `callbackd topics` shows';
  if (!createTopics) return { check, status: 'fail', detail: `${detail}. CALLBACKD_CREATE_TOPICS is false`, fix };
  try {
    const topics = missing.map((name) => ({ name }));
    await client.createTopics(topics, { validateOnly: true });
    return { check, status: 'warn', detail, fix: 'start the service, which creates them' };
  } catch (error) {
    return { check, status: 'fail', detail: `${detail}. They can't be created: ${explain(error)}`, fix };
  }
}

export async function checkSettings(
  client: KafkaClient,
  names: string[],
  brokers: number,
  settings: Settings,
): Promise<Finding[]> {
  try {
    const topics = await describeTopics(client, names);
    return [...checkRetention(topics, settings), ...checkWrites(topics, settings), checkReplication(topics, brokers)];
  } catch (error) {
    const detail = `the topics' settings can't be read: ${explain(error)}`;
    return [{ check: 'retention', status: 'warn', detail, fix: 'only this check needs DescribeConfigs on the topics' }];
  }
}

async function describeTopics(client: KafkaClient, names: string[]): Promise<TopicDescription[]> {
  const { topics } = await client.metadata(names);
  const configs = await client.describeConfigs(names);
  return names.map((name) => {
    const partitions = topics.get(name)!;
    return {
      name,
      replicas: Math.min(...partitions.map(({ replicas }) => replicas.length)),
      inSync: Math.min(...partitions.map(({ inSyncReplicas }) => inSyncReplicas.length)),
      config: configs.get(name)!,
    };
  });
}
