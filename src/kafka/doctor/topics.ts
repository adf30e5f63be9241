import kafkajs, { type Admin } from 'kafkajs';
import type { Settings } from '../../config/settings.js';
import type { Finding } from '../../runtime/finding.js';
import { explain } from '../errors.js';
import { checkReplication, checkRetention, checkWrites, type TopicDescription } from './topic-settings.js';

export async function checkMissing(admin: Admin, missing: string[], { createTopics }: Settings): Promise<Finding> {
  const check = 'topics';
  if (missing.length === 0) return { check, status: 'ok', detail: 'all are there' };
  const detail = `missing, or hidden from this user: ${missing.join(', ')}`;
  const fix = 'create them, and grant the ACLs, as `callbackd topics` shows';
  if (!createTopics) return { check, status: 'fail', detail: `${detail}. CALLBACKD_CREATE_TOPICS is false`, fix };
  try {
    await admin.createTopics({
      topics: missing.map((topic) => ({ topic })),
      validateOnly: true,
      waitForLeaders: false,
    });
    return { check, status: 'warn', detail, fix: 'start the service, which creates them' };
  } catch (error) {
    return { check, status: 'fail', detail: `${detail}. They can't be created: ${explain(error)}`, fix };
  }
}

export async function checkSettings(
  admin: Admin,
  names: string[],
  brokers: number,
  settings: Settings,
): Promise<Finding[]> {
  try {
    const topics = await describe(admin, names);
    return [...checkRetention(topics, settings), ...checkWrites(topics, settings), checkReplication(topics, brokers)];
  } catch (error) {
    const detail = `the topics' settings can't be read: ${explain(error)}`;
    return [{ check: 'retention', status: 'warn', detail, fix: 'only this check needs DescribeConfigs on the topics' }];
  }
}

async function describe(admin: Admin, names: string[]): Promise<TopicDescription[]> {
  const { topics } = await admin.fetchTopicMetadata({ topics: names });
  const { resources } = await admin.describeConfigs({
    resources: names.map((name) => ({ type: kafkajs.ConfigResourceTypes.TOPIC, name })),
    includeSynonyms: false,
  });
  return names.map((name) => {
    const { partitions } = topics.find((topic) => topic.name === name)!;
    const { configEntries } = resources.find(({ resourceName }) => resourceName === name)!;
    return {
      name,
      replicas: Math.min(...partitions.map(({ replicas }) => replicas.length)),
      inSync: Math.min(...partitions.map(({ isr }) => isr.length)),
      config: Object.fromEntries(configEntries.map(({ configName, configValue }) => [configName, configValue])),
    };
  });
}
