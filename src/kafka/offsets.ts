import type { TopicOffsets } from 'kafkajs';
import type { Brokers } from './client/client.js';
import { coordinatorOf } from './client/coordinator.js';
import type { TopicPlan } from './topic-plan.js';

type Offsets = Map<string, number>;

/** For each topic of each group, how many offsets lie between what the group has committed and the end. */
export async function readLag(brokers: Brokers, groups: TopicPlan['groups']): Promise<Map<string, number>> {
  const topics = groups.flatMap((group) => group.topics);
  await brokers.addMultipleTargetTopics(topics);
  await brokers.refreshMetadata();

  const committed = await Promise.all(
    groups.map(async ({ name: groupId, topics }) => {
      const coordinator = await coordinatorOf(brokers, groupId);
      const asked = topics.map((topic) => ({ topic, partitions: partitionsOf(brokers, topic) })) as TopicOffsets[];
      return (await coordinator.offsetFetch({ groupId, topics: asked })).responses;
    }),
  );
  const commits = indexed(committed.flat());
  const starts = indexed(await edgeOffsets(brokers, topics, true));

  const lag = new Map(topics.map((topic) => [topic, 0]));
  for (const { topic, partitions } of await edgeOffsets(brokers, topics, false)) {
    for (const { partition, offset } of partitions) {
      const key = `${topic}:${partition}`;
      const [start, commit, end] = [starts.get(key) ?? 0, commits.get(key) ?? -1, Number(offset)];
      // A consumer whose offset is out of range starts again at the earliest.
      lag.set(topic, lag.get(topic)! + end - (commit >= start && commit <= end ? commit : start));
    }
  }
  return lag;
}

/** Where each partition starts, or ends. */
export function edgeOffsets(brokers: Brokers, topics: string[], fromBeginning: boolean): Promise<TopicOffsets[]> {
  return brokers.fetchTopicsOffset(
    topics.map((topic) => ({ topic, partitions: partitionsOf(brokers, topic), fromBeginning })),
  );
}

function partitionsOf(brokers: Brokers, topic: string): { partition: number }[] {
  return brokers.findTopicPartitionMetadata(topic).map(({ partitionId }) => ({ partition: partitionId }));
}

function indexed(topics: TopicOffsets[]): Offsets {
  return new Map(
    topics.flatMap(({ topic, partitions }) =>
      partitions.map(({ partition, offset }) => [`${topic}:${partition}`, Number(offset)] as const),
    ),
  );
}
