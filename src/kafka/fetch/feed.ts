import type { FetchedRecord } from '../record-batch/read.js';

/**
 * If a partition has not been fetched for this long, its topic may have been deleted and created again in the meantime.
 */
const RECHECK_LOG_AFTER_MS = 3000;

/** Where a partition's log ended. It was observed at `time` or later, by this instance's clock. */
export interface LogEnd {
  /** The high watermark. */
  offset: number;
  /** The last stable offset. It is lower than `offset` while a transaction is open. */
  stable: number;
  time: number;
}

/**
 * A read position in one partition, with the records that have been fetched from there. A `Fetcher` fills it, and its
 * consumer takes the records in order with `peek` and `advance`.
 */
export class Feed {
  static readonly USUAL_FETCH_BYTES = 512 * 1024;
  /** How many bytes to ask for. A broker sends the first batch whole, however large. */
  fetchBytes = Feed.USUAL_FETCH_BYTES;
  /** Set by the consumer while it can't take the next record, so that the fetcher does not wait for this feed. */
  isBlocked = false;
  /** The size of the fetched batches that are being read. */
  heldBytes = 0;
  private records?: Iterator<FetchedRecord, undefined>;
  private head?: FetchedRecord;
  /** The timestamp of the record before `position`. It tells this log from that of a topic that was created again. */
  private lastTimestamp?: number;
  private logCheckedAt = -Infinity;
  private pausedUntil = 0;

  constructor(
    readonly topic: string,
    readonly partition: number,
    /** The offset of the next record. Undefined means the earliest that the partition has. */
    public position?: number,
  ) {}

  needsFetch(now: number): boolean {
    return this.records === undefined && now >= this.pausedUntil;
  }

  /**
   * After an idle time or an error this is one before `position`, so that `fill` can check that the log is the same.
   */
  fetchOffset(now: number): number {
    return now - this.logCheckedAt > RECHECK_LOG_AFTER_MS ? Math.max(0, this.position! - 1) : this.position!;
  }

  /** Stores the records of a fetch. Returns false if they are not from the log that has been read so far. */
  fill(records: Iterator<FetchedRecord, undefined>, bytes: number, now: number): boolean {
    if (this.records || this.pausedUntil === Infinity) return true;
    const position = this.position!;
    let record = records.next().value;
    if (!record) {
      if (this.fetchOffset(now) === position) this.logCheckedAt = now;
      return true;
    }
    for (; record && record.offset < position; record = records.next().value) {
      if (record.offset === position - 1 && record.timestamp !== (this.lastTimestamp ??= record.timestamp))
        return false;
    }
    this.logCheckedAt = now;
    if (record) [this.records, this.head, this.heldBytes] = [records, record, bytes];
    return true;
  }

  /** Called after each successful fetch, for subclasses that track the end of the log. */
  sawEnd(_end: LogEnd): void {}

  peek(): FetchedRecord | undefined {
    return this.head;
  }

  /** Moves past the record that `peek` shows. */
  advance(): void {
    const { offset, timestamp } = this.head!;
    this.position = offset + 1;
    this.lastTimestamp = timestamp;
    this.head = this.records!.next().value;
    if (!this.head) this.pause(0);
  }

  /** Drops the records that have not been taken. They are fetched again once the time is `until`. */
  pause(until: number): void {
    this.records = this.head = undefined;
    this.heldBytes = 0;
    this.isBlocked = false;
    this.pausedUntil = until;
  }

  /** Makes the next fetch check that the log is the same. An error may have meant that the topic was deleted. */
  requireLogCheck(): void {
    this.logCheckedAt = -Infinity;
  }

  /** Seeks to `offset`, and forgets what was read before. */
  startAt(offset: number, now: number): void {
    this.position = offset;
    this.lastTimestamp = undefined;
    this.logCheckedAt = now;
  }
}
