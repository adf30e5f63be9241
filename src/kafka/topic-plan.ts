import { DAY } from '../domain/text/duration.js';
import { TIERS, tierTopic } from '../domain/scheduling/tiers.js';
import type { Settings } from '../config/settings.js';

// Inside callbackd, topics and groups are named without the prefix. `fullName` adds it.
export const REQUESTED = 'requested';
export const COMMAND = 'internal.command';
export const OUTCOME = 'outcome';
export const REJECTED = 'rejected';
export const HEALTH = 'health';

/** The topics that each consumer group reads. */
export const GROUPS = {
  requested: [REQUESTED],
  retry: TIERS.map(tierTopic),
  command: [COMMAND],
};
export type GroupName = keyof typeof GROUPS;

/**
 * A tier keeps tickets this much longer than they wait, enough for a long weekend of downtime. Tickets that are deleted
 * unread are replaced by the reconciler.
 */
const TICKET_GRACE_MS = 3 * DAY;
/**
 * Room for a record of 1 MiB with its key and headers, and for the copy of one that is rejected as slightly too large.
 */
const MAX_MESSAGE_BYTES = 2 * 2 ** 20;
/** Kafka deletes whole segments, so a record can outlive `retention.ms` by this much. Its own default is a week. */
const SEGMENT_MS = DAY;
/** A cluster with fewer brokers gets one replica on each. */
export const REPLICAS = 3;

/** One replica may be down, so that a broker can restart without stopping writes. */
export function minInSyncFor(replicas: number): number {
  return Math.max(1, replicas - 1);
}

export interface PlannedTopic {
  name: string;
  partitions: number;
  config: Record<string, string>;
  /** What the topic is for, as `callbackd topics` prints it. */
  holds: string;
  /** Delivery goes on while this topic is missing or forbidden. */
  optional?: true;
}

export interface TopicPlan {
  topics: PlannedTopic[];
  /** The same for every topic, on a cluster of three brokers or more. */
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

export function sourceGroup(settings: Prefixed, source: string): string {
  return fullName(settings, `source.${source}`);
}

/** Adds what the sources need. Their topics are someone else's, so they are only read, and not among `topics`. */
export function withSources(
  plan: TopicPlan,
  settings: Prefixed,
  sources: { name: string; topic: string }[],
): TopicPlan {
  const groups = sources.map(({ name, topic }) => ({ name: sourceGroup(settings, name), topics: [topic] }));
  const acls: TopicPlan['acls'] = [
    ...Array.from(new Set(sources.map(({ topic }) => topic)), (name) => ({
      resource: 'topic' as const,
      name,
      operations: ['Read', 'Describe'],
    })),
    ...groups.map(({ name }) => ({ resource: 'group' as const, name, operations: ['Read'] })),
  ];
  return { ...plan, groups: [...plan.groups, ...groups], acls: [...plan.acls, ...acls] };
}

/** Everything that the service needs of a Kafka cluster. */
export function topicPlan(settings: Pick<Settings, 'topicPrefix' | 'createTopics' | 'partitions'>): TopicPlan {
  const full = (name: string): string => fullName(settings, name);
  const topic = (name: string, holds: string, config: PlannedTopic['config'] = {}): PlannedTopic => ({
    name: full(name),
    partitions: settings.partitions,
    config: {
      'cleanup.policy': 'delete',
      'retention.ms': String(7 * DAY),
      'segment.ms': String(SEGMENT_MS),
      'max.message.bytes': String(MAX_MESSAGE_BYTES),
      ...config,
    },
    holds,
  });
  const topics = [
    // Retention counts from a record's timestamp. If the producer set that, an old one could have it deleted unread.
    topic(REQUESTED, 'requests and commands from domain services', { 'message.timestamp.type': 'LogAppendTime' }),
    ...TIERS.map((tier) =>
      topic(tierTopic(tier), `tickets that wait ${tier.name}`, { 'retention.ms': String(tier.ms + TICKET_GRACE_MS) }),
    ),
    topic(COMMAND, "operators' commands"),
    topic(OUTCOME, 'one event each time a round ends'),
    topic(REJECTED, "records that can't be used"),
    { ...topic(HEALTH, "one event for each change in a destination's health"), optional: true as const },
  ];
  const groups = Object.entries(GROUPS).map(([name, reads]) => ({ name: full(name), topics: reads.map(full) }));
  const operations = ['Read', 'Write', 'Describe', 'DescribeConfigs', ...(settings.createTopics ? ['Create'] : [])];
  const acls: TopicPlan['acls'] = [
    ...topics.map(({ name }) => ({ resource: 'topic' as const, name, operations })),
    ...groups.map(({ name }) => ({ resource: 'group' as const, name, operations: ['Read'] })),
  ];
  return { topics, replication: { factor: REPLICAS, minInSyncReplicas: minInSyncFor(REPLICAS) }, groups, acls };
}
