import type { Admin } from 'kafkajs';
import type { Settings } from '../config/settings.js';
import { explain, typeOf } from './errors.js';
import { minInSyncFor, type PlannedTopic, REPLICAS } from './topic-plan.js';

const CLUSTER_DEFAULT = -1;
const TOO_FEW_BROKERS = 'INVALID_REPLICATION_FACTOR';
/** How a hosted cluster refuses a setting that is not the customer's to choose. */
const NOT_ALLOWED = ['POLICY_VIOLATION', 'INVALID_CONFIG'];

/** Returns false if another instance was quicker. */
export async function createTopics(admin: Admin, missing: PlannedTopic[], settings: Settings): Promise<boolean> {
  const names = missing.map(({ name }) => name).join(', ');
  const lacking = (why: string): Error =>
    new Error(`missing topics: ${names}. ${why}; create them as \`callbackd topics\` shows`);
  if (!settings.createTopics) throw lacking('CALLBACKD_CREATE_TOPICS is false');

  return createReplicated(admin, missing, REPLICAS)
    .catch((error) => {
      if (!NOT_ALLOWED.includes(typeOf(error) ?? '')) throw error;
      return create(admin, missing, CLUSTER_DEFAULT, { 'segment.ms': undefined });
    })
    .catch((error) => {
      const forbidden = typeOf(error) === 'TOPIC_AUTHORIZATION_FAILED';
      throw lacking(forbidden ? 'This user may not create or describe them' : explain(error));
    });
}

/** The cluster is asked for each number in turn. Its metadata lists only live brokers, and one may be restarting. */
async function createReplicated(admin: Admin, topics: PlannedTopic[], replicas: number): Promise<boolean> {
  try {
    return await create(admin, topics, replicas, { 'min.insync.replicas': String(minInSyncFor(replicas)) });
  } catch (error) {
    if (typeOf(error) !== TOO_FEW_BROKERS || replicas === 1) throw error;
    // A cluster that has too few brokers for its own default is still starting. This then fails, and is tried again.
    await admin.createTopics({ topics: [{ topic: topics[0]!.name }], validateOnly: true, waitForLeaders: false });
    return createReplicated(admin, topics, replicas - 1);
  }
}

function create(
  admin: Admin,
  planned: PlannedTopic[],
  replicationFactor: number,
  overrides: Partial<PlannedTopic['config']>,
): Promise<boolean> {
  const topics = planned.map(({ name, partitions, config }) => ({
    topic: name,
    numPartitions: partitions,
    replicationFactor,
    configEntries: Object.entries({ ...config, ...overrides }).flatMap(([name, value]) =>
      value === undefined ? [] : { name, value },
    ),
  }));
  return admin.createTopics({ topics, waitForLeaders: false, timeout: 8000 });
}
