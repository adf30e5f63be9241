import type { KafkaClient, OffsetQuery, PartitionMetadata, PartitionOffset, TopicPartition } from './client/client.js';
import type { TopicPlan } from './topic-plan.js';

/** Counts the records behind an open transaction too, so that a hanging one shows as lag. */
export const HIGH_WATERMARK: OffsetQuery = { at: 'latest', isolation: 'read_uncommitted' };
export const LAST_STABLE_OFFSET: OffsetQuery = { at: 'latest', isolation: 'read_committed' };
export const LOG_START: OffsetQuery = { at: 'earliest', isolation: 'read_committed' };

export function partitionKey({ topic, partition }: TopicPartition): string {
  return `${topic}:${partition}`;
}

export async function listPartitions(client: KafkaClient, topics: string[]): Promise<PartitionMetadata[]> {
  return [...(await client.metadata(topics)).topics.values()].flat();
}

/** Asks each partition's leader. The results are in no particular order. */
export async function listOffsets(
  client: KafkaClient,
  partitions: PartitionMetadata[],
  query: OffsetQuery,
): Promise<PartitionOffset[]> {
  const requests = Array.from(new Set(partitions.map(({ leader }) => leader)), (leader) => {
    const led = partitions.filter((partition) => partition.leader === leader);
    return client.listOffsets(leader, led, query);
  });
  return (await Promise.all(requests)).flat();
}

/**
 * For each topic of each group, how many offsets lie between what the group has committed and the end of the log.
 * `uncommitted` is for a partition that has no offset yet: it counts from its `earliest` record, or is `ignored`.
 */
export async function readLag(
  client: KafkaClient,
  groups: TopicPlan['groups'],
  { uncommitted }: { uncommitted: 'earliest' | 'ignored' } = { uncommitted: 'earliest' },
): Promise<Map<string, number>> {
  const topics = groups.flatMap((group) => group.topics);
  const partitions = await listPartitions(client, topics);
  const committedByGroup = await Promise.all(
    groups.map(async (group) => {
      const consumed = partitions.filter(({ topic }) => group.topics.includes(topic));
      return client.committedOffsets(await client.findCoordinator(group.name), group.name, consumed);
    }),
  );
  const commits = byPartition(committedByGroup.flat());
  const starts = byPartition(await listOffsets(client, partitions, LOG_START));

  const lag = new Map(topics.map((topic) => [topic, 0]));
  for (const end of await listOffsets(client, partitions, HIGH_WATERMARK)) {
    const start = starts.get(partitionKey(end)) ?? 0;
    const committed = commits.get(partitionKey(end)) ?? -1;
    if (committed < 0 && uncommitted === 'ignored') continue;
    // A consumer whose offset is out of range starts again at the earliest.
    const position = committed >= start && committed <= end.offset ? committed : start;
    lag.set(end.topic, lag.get(end.topic)! + end.offset - position);
  }
  return lag;
}

function byPartition(offsets: PartitionOffset[]): Map<string, number> {
  return new Map(offsets.map((each) => [partitionKey(each), each.offset]));
}
