import type { Admin } from 'kafkajs';
import type { Settings } from '../config/settings.js';
import { explain, typeOf } from './errors.js';
import type { PlannedTopic } from './topic-plan.js';

/** With the cluster's own replication factor. Returns false if another instance was quicker. */
export async function createTopics(admin: Admin, missing: PlannedTopic[], settings: Settings): Promise<boolean> {
  const names = missing.map(({ name }) => name).join(', ');
  const lacking = (why: string): Error =>
    new Error(`missing topics: ${names}. ${why}; create them as \`callbackd topics\` shows`);
  if (!settings.createTopics) throw lacking('CALLBACKD_CREATE_TOPICS is false');

  const topics = missing.map(({ name, partitions, config }) => ({
    topic: name,
    numPartitions: partitions,
    configEntries: Object.entries(config).map(([name, value]) => ({ name, value })),
  }));
  return admin.createTopics({ topics, waitForLeaders: false, timeout: 8000 }).catch((error) => {
    const forbidden = typeOf(error) === 'TOPIC_AUTHORIZATION_FAILED';
    throw lacking(forbidden ? 'This user may not create or describe them' : explain(error));
  });
}
