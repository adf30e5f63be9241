import { Feed, type LogEnd } from '../fetch/feed.js';
import type { AssignedPartition } from '../groups/membership.js';
import type { FetchedRecord } from '../record-batch/read.js';

/** So many records are mapped without yielding to the event loop, and are then written together. */
const SLICE = { records: 500, bytes: 2 ** 20 };

/** Records that were taken together. They are committed only once `finish` has been called. */
export interface Slice {
  records: FetchedRecord[];
  finish(): void;
}

/** One of a source's partitions on this worker. It gives out one slice at a time, so that its order is kept. */
export class SourcePartition extends Feed implements AssignedPartition {
  override fetchBytes = 2 ** 20;
  /** What the group is known to hold. */
  committed?: number;
  /** Every record before this offset has been relayed, rejected or passed over. */
  private finished: number;
  /** It changes at each seek, so that a slice from before the seek does not move `finished`. */
  private seeks = 0;
  private end?: LogEnd;
  /** An earlier end of the log that has not been reached yet. */
  private awaitedEnd?: LogEnd;
  /** Every record that was in the log at this time is finished. */
  private finishedUntil?: number;
  /** The timestamp of the first record of the latest slice. */
  private sliceTimestamp?: number;

  constructor(
    topic: string,
    partition: number,
    start: number,
    private readonly assignedAt: number,
  ) {
    super(topic, partition, start);
    this.finished = start;
  }

  take(): Slice {
    const records: FetchedRecord[] = [];
    for (
      let bytes = 0, next = this.peek();
      next && records.length < SLICE.records && bytes < SLICE.bytes;
      next = this.peek()
    ) {
      records.push(next);
      bytes += next.value?.length ?? 0;
      this.advance();
    }
    this.sliceTimestamp = records[0]?.timestamp;
    const { position, seeks } = this;
    const finish = (): void => {
      if (seeks !== this.seeks) return;
      this.finished = position!;
      this.noteProgress();
    };
    return { records, finish };
  }

  committable(): number {
    return this.finished;
  }

  /**
   * Since when the oldest unfinished record has waited, or Infinity if there is none. A producer may date an event long
   * before it writes it, so a record does not count as older than the last moment at which it was not there.
   */
  waitingSince(): number {
    if (!this.end || this.finished >= this.end.offset) return Infinity;
    const isBehindTransaction = this.finished >= this.end.stable;
    const timestamp = isBehindTransaction || this.sliceTimestamp! <= 0 ? undefined : this.sliceTimestamp;
    return Math.max(this.finishedUntil ?? 0, timestamp ?? this.finishedUntil ?? this.assignedAt);
  }

  override sawEnd(end: LogEnd): void {
    this.end = end;
    this.noteProgress();
  }

  override startAt(offset: number, now: number): void {
    super.startAt(offset, now);
    this.seeks++;
    this.finished = offset;
    // If the topic was deleted, so were the group's offsets.
    this.committed = this.end = this.awaitedEnd = undefined;
  }

  revoke(): void {
    this.pause(Infinity);
  }

  private noteProgress(): void {
    for (const end of [this.awaitedEnd, this.end])
      if (end && this.finished >= end.offset) this.finishedUntil = end.time;
    if (!this.awaitedEnd || this.finished >= this.awaitedEnd.offset) this.awaitedEnd = this.end;
  }
}
