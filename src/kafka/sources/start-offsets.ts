import type { Checkpoints } from '../../contract/sources/checkpoint.js';
import type { Source } from '../../contract/sources/source.js';
import { DAY } from '../../domain/text/duration.js';
import type { KafkaClient, PartitionMetadata, PartitionOffset } from '../client/client.js';
import { LAST_STABLE_OFFSET, listOffsets, LOG_START } from '../offsets.js';

/**
 * An event may be dated long before it is written, as when a connector has been down. A checkpoint is set back by this
 * much, which costs little, because the events that are then read twice are dropped by their ids.
 */
const BACKDATING_MS = DAY;

export async function offsetsAt(
  client: KafkaClient,
  partitions: PartitionMetadata[],
  start: Source['from'],
): Promise<PartitionOffset[]> {
  if (start === 'earliest') return listOffsets(client, partitions, LOG_START);
  // The ends are read first, so that a record that comes between the two requests is not skipped.
  const ends = await listOffsets(client, partitions, LAST_STABLE_OFFSET);
  if (start === 'latest') return ends;
  const found = await listOffsets(client, partitions, { at: start, isolation: 'read_committed' });
  return found.map((each) => (each.offset >= 0 ? each : ends.find(({ partition }) => partition === each.partition)!));
}

/** Moves a source's checkpoint on, each time that its group has passed where the topic ended at an earlier call. */
export class CheckpointKeeper {
  private awaited?: { time: number; ends: PartitionOffset[] };

  constructor(
    private readonly source: Source,
    private readonly groupId: string,
    private readonly checkpoints: Checkpoints,
  ) {}

  async update(client: KafkaClient, partitions: PartitionMetadata[], now: number): Promise<void> {
    const ends = await listOffsets(client, partitions, LAST_STABLE_OFFSET);
    const endOf = (partition: number): number => ends.find((end) => end.partition === partition)?.offset ?? -1;
    // An end that has gone back belongs to a topic that was deleted, and would never be reached.
    const { awaited } = this;
    if (awaited?.ends.every(({ partition, offset }) => offset <= endOf(partition))) {
      const coordinator = await client.findCoordinator(this.groupId);
      const commits = await client.committedOffsets(coordinator, this.groupId, awaited.ends);
      const committed = new Map(commits.map(({ partition, offset }) => [partition, Math.max(0, offset)]));
      if (awaited.ends.some(({ partition, offset }) => committed.get(partition)! < offset)) return;
      const checkpoint = { since: awaited.time - BACKDATING_MS, partitions: awaited.ends.length };
      await this.checkpoints.advance(this.source, checkpoint);
    }
    this.awaited = { time: now, ends };
  }
}
