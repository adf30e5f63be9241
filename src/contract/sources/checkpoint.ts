import type { Source } from './source.js';

/**
 * Where a source goes on if Kafka has no offsets for it. Kafka deletes a group's offsets with their topic, and after a
 * week without members. The end of the topic would then lose events, and its beginning would send old ones.
 */
export interface Checkpoint {
  /** Events from this time on may not have been relayed. */
  since: number;
  /** How many partitions the topic had, if it could be seen. Any others are newer than the checkpoint. */
  partitions?: number;
}

export interface Checkpoints {
  load(source: Source): Promise<Checkpoint | undefined>;
  /** Saves a source's first checkpoint, unless it has one. */
  begin(source: Source, checkpoint: Checkpoint): Promise<void>;
  /** Never moves a checkpoint back. */
  advance(source: Source, checkpoint: Checkpoint): Promise<void>;
}

/** Where to begin in a partition for which the group has no offset. */
export function startOf({ from }: Source, checkpoint: Checkpoint | undefined, partition: number): Source['from'] {
  if (!checkpoint) return from;
  return partition >= (checkpoint.partitions ?? Infinity) ? 'earliest' : checkpoint.since;
}
