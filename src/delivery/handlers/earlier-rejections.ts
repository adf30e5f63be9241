import type { Rejection } from '../../domain/callback/input.js';
import type { RecordPosition } from '../../domain/callback/record.js';
import type { Ports } from '../ports.js';

/**
 * A record that was rejected stays rejected when it is read again, though the policy, endpoint, callback or schema that
 * it lacked may exist by then. Each partition's highest rejected offset is loaded as its reading begins, so a record
 * that is read for the first time is beyond it, and costs no query.
 */
export class EarlierRejections {
  /**
   * One entry for each assignment or rewind of a partition. Within one, no record is read twice, so it needs no update.
   */
  private readonly lastOffsets = new WeakMap<object, number | Promise<number>>();

  constructor(private readonly ports: Pick<Ports, 'commandPartitions' | 'rejections'>) {}

  /** The record's earlier rejections, or nothing if it is known to have none. A fan-out can have one per endpoint. */
  of(position: RecordPosition): Promise<Rejection[]> | undefined {
    const last = this.lastOffset(position.topic, position.partition);
    const find = (offset: number): Promise<Rejection[]> | undefined =>
      position.offset <= offset ? this.ports.rejections.of(position) : undefined;
    return typeof last === 'number' ? find(last) : last.then((offset) => find(offset) ?? []);
  }

  /** Loads what newly assigned partitions need, so that their first records do not wait for it. */
  async prepare(): Promise<void> {
    for (const name of this.ports.commandPartitions.names()) {
      const [topic, partition] = name.split(':') as [string, string];
      await this.lastOffset(topic, Number(partition));
    }
  }

  private lastOffset(topic: string, partition: number): number | Promise<number> {
    const { commandPartitions, rejections } = this.ports;
    const reading = commandPartitions.readingOf(topic, partition);
    // The partition has gone to another instance, which may have rejected any of its records.
    if (!reading) return Infinity;
    let last = this.lastOffsets.get(reading);
    if (last === undefined) {
      last = rejections.lastOffset(topic, partition).then((offset) => (this.lastOffsets.set(reading, offset), offset));
      this.lastOffsets.set(reading, last);
    }
    return last;
  }
}
