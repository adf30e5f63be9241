import type { Assignments, TopicPartition } from '../client/client.js';

export const ASSIGNOR_NAME = 'roundrobin';

/** Spreads the partitions of all topics evenly over the members, who all subscribe to the same topics. */
export function assignRoundRobin(partitionCounts: Map<string, number>, memberIds: string[]): Assignments {
  const partitions = [...partitionCounts].flatMap(([topic, length]) =>
    Array.from({ length }, (_, partition): TopicPartition => ({ topic, partition })),
  );
  return new Map(
    memberIds
      .toSorted()
      .map((id, member) => [id, partitions.filter((_, index) => index % memberIds.length === member)]),
  );
}
