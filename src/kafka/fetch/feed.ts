import type { FetchedRecord } from '../record-batch/read.js';

/** A partition that has gone unwatched for this long may since have been deleted and made again. */
const TRUSTED_FOR_MS = 3000;

/** Where a partition's log ended at `time` or later, by this instance's clock. */
export interface LogEnd {
  offset: number;
  /** The same for committed records alone. It is lower while a transaction is open. */
  stable: number;
  time: number;
}

/** One partition's records, in order: where to fetch next, and what has been fetched but not yet taken. */
export class Feed {
  static readonly USUAL_FETCH_BYTES = 512 * 1024;
  /** How much to ask for. A broker sends the first batch whole, however large. */
  fetchBytes = Feed.USUAL_FETCH_BYTES;
  /** It has records that can't be taken for now. */
  isBlocked = false;
  /** The size of the fetch that is being read. */
  heldBytes = 0;
  private records?: Iterator<FetchedRecord, undefined>;
  private head?: FetchedRecord;
  /** Of the record before `position`. It tells this log from another of the same name. */
  private lastTimestamp?: number;
  private seenAt = -Infinity;
  private pausedUntil = 0;

  constructor(
    readonly topic: string,
    readonly partition: number,
    /** The offset of the next record. Nothing stands for the earliest that there is. */
    public position?: number,
  ) {}

  needsFetch(now: number): boolean {
    return this.records === undefined && now >= this.pausedUntil;
  }

  /** After a gap it is one back, so as to see the last record again. */
  fetchOffset(now: number): number {
    return now - this.seenAt > TRUSTED_FOR_MS ? Math.max(0, this.position! - 1) : this.position!;
  }

  /** Takes what a fetch brought. Returns false if that is not the log that has been read so far. */
  fill(records: Iterator<FetchedRecord, undefined>, bytes: number, now: number): boolean {
    if (this.records || this.pausedUntil === Infinity) return true;
    const position = this.position!;
    let record = records.next().value;
    if (!record) {
      if (this.fetchOffset(now) === position) this.seenAt = now;
      return true;
    }
    for (; record && record.offset < position; record = records.next().value) {
      if (record.offset === position - 1 && record.timestamp !== (this.lastTimestamp ??= record.timestamp))
        return false;
    }
    this.seenAt = now;
    if (record) [this.records, this.head, this.heldBytes] = [records, record, bytes];
    return true;
  }

  /** Hears of every answer to a fetch. */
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

  /** Lets go of what has not been taken. It is fetched again from `until` on. */
  pause(until: number): void {
    this.records = this.head = undefined;
    this.heldBytes = 0;
    this.isBlocked = false;
    this.pausedUntil = until;
  }

  /** After an error, which may have been the topic's deletion. */
  requireLogCheck(): void {
    this.seenAt = -Infinity;
  }

  /** Goes on from `offset`, with no regard to what was read before. */
  startAt(offset: number, now: number): void {
    this.position = offset;
    this.lastTimestamp = undefined;
    this.seenAt = now;
  }
}
