import { DAY } from '../domain/text/duration.js';
import { TIERS, tierTopic } from '../domain/scheduling/tiers.js';
import type { Settings } from '../config/settings.js';

// Inside callbackd a topic or group goes by its name without the prefix.
export const REQUESTED = 'requested';
export const COMMAND = 'internal.command';
export const OUTCOME = 'outcome';
export const REJECTED = 'rejected';

export const GROUPS = {
  requested: [REQUESTED],
  retry: TIERS.map(tierTopic),
  command: [COMMAND],
};
export type GroupName = keyof typeof GROUPS;

const PARTITIONS = 6;
/** A ticket outlasts its wait by a long weekend of downtime. After that the reconciler makes up for it. */
const TICKET_GRACE_MS = 3 * DAY;
/** Room for a record of 1 MiB with its key and headers, and for one that is rejected as a little too large. */
const MESSAGE_BYTES = 2 * 2 ** 20;
/** Kafka deletes whole segments, so a record can outlive `retention.ms` by this much. Its own default is a week. */
const SEGMENT_MS = DAY;
/** As far as the cluster has brokers for them. */
export const REPLICAS = 3;

/** One replica may be away, so that a broker can restart without stopping writes. */
export function minInSyncFor(replicas: number): number {
  return Math.max(1, replicas - 1);
}

export interface PlannedTopic {
  name: string;
  partitions: number;
  config: Record<string, string>;
  holds: string;
}

export interface TopicPlan {
  topics: PlannedTopic[];
  /** Of every topic, on a cluster of three brokers or more. */
  replication: { factor: number; minInSyncReplicas: number };
  groups: { name: string; topics: string[] }[];
  acls: { resource: 'topic' | 'group'; name: string; operations: string[] }[];
}

type Prefixed = Pick<Settings, 'topicPrefix'>;

export function fullName({ topicPrefix }: Prefixed, name: string): string {
  return `${topicPrefix}.${name}`;
}

export function shortName({ topicPrefix }: Prefixed, name: string): string {
  return name.slice(topicPrefix.length + 1);
}

/** Everything that the service needs of a Kafka cluster. */
export function topicPlan(settings: Pick<Settings, 'topicPrefix' | 'createTopics'>): TopicPlan {
  const full = (name: string): string => fullName(settings, name);
  const topic = (name: string, holds: string, config: PlannedTopic['config'] = {}): PlannedTopic => ({
    name: full(name),
    partitions: PARTITIONS,
    config: {
      'cleanup.policy': 'delete',
      'retention.ms': String(7 * DAY),
      'segment.ms': String(SEGMENT_MS),
      'max.message.bytes': String(MESSAGE_BYTES),
      ...config,
    },
    holds,
  });
  const topics = [
    // Retention goes by a record's timestamp. By the producer's, an old one could be deleted before it is read.
    topic(REQUESTED, 'requests and commands from domain services', { 'message.timestamp.type': 'LogAppendTime' }),
    ...TIERS.map((tier) =>
      topic(tierTopic(tier), `tickets that wait ${tier.name}`, { 'retention.ms': String(tier.ms + TICKET_GRACE_MS) }),
    ),
    topic(COMMAND, "operators' commands"),
    topic(OUTCOME, 'one event each time a round ends'),
    topic(REJECTED, "records that can't be used"),
  ];
  const groups = Object.entries(GROUPS).map(([name, reads]) => ({ name: full(name), topics: reads.map(full) }));
  const operations = ['Read', 'Write', 'Describe', 'DescribeConfigs', ...(settings.createTopics ? ['Create'] : [])];
  const acls: TopicPlan['acls'] = [
    ...topics.map(({ name }) => ({ resource: 'topic' as const, name, operations })),
    ...groups.map(({ name }) => ({ resource: 'group' as const, name, operations: ['Read'] })),
  ];
  return { topics, replication: { factor: REPLICAS, minInSyncReplicas: minInSyncFor(REPLICAS) }, groups, acls };
}
