import { Feed } from '../fetch/feed.js';
import type { Fetched } from '../fetch/records.js';
import { OffsetWindow } from './offset-window.js';

/** A feed that this instance has been assigned, and must commit. */
export class Partition extends Feed {
  window = new OffsetWindow();
  /** What the group is known to hold. */
  committed?: number;
  /** When the first record that has been seen but not taken is due. */
  nextDueAt = Infinity;
  isRevoked = false;

  constructor(
    topic: string,
    /** The topic without its prefix. */
    readonly name: string,
    partition: number,
    committed: number | undefined,
  ) {
    super(topic, partition, committed);
    this.committed = committed;
  }

  committable(): number | undefined {
    return this.position === undefined ? undefined : this.window.committable(this.position);
  }

  earliestDue(): number {
    return Math.min(this.nextDueAt, this.window.earliestDue());
  }

  /** The record that was waited for may have gone with its topic, and must not count as overdue for ever. */
  override fill(records: Iterator<Fetched, undefined>, bytes: number, now: number): boolean {
    const isSameLog = super.fill(records, bytes, now);
    if (!this.peek()) this.nextDueAt = Infinity;
    return isSameLog;
  }

  /** What was begun in another log finishes in the old window. */
  override startAt(offset: number, now: number): void {
    if (offset < (this.position ?? 0)) this.window = new OffsetWindow();
    this.nextDueAt = Infinity;
    this.committed = undefined;
    super.startAt(offset, now);
  }

  revoke(): void {
    this.isRevoked = true;
    this.pause(Infinity);
  }
}
