import { Feed } from '../fetch/feed.js';
import type { FetchedRecord } from '../record-batch/read.js';
import { OffsetWindow } from './offset-window.js';

/** A feed whose records are handed to the engine, and so one that decides what may be committed. */
export class Cursor extends Feed {
  window = new OffsetWindow();
  /** When the first record that it has seen but not taken is due. */
  nextDueAt = Infinity;

  earliestDue(): number {
    return Math.min(this.nextDueAt, this.window.earliestDue());
  }

  /** The awaited record may have been deleted with its topic, and must not count as overdue for ever. */
  override fill(records: Iterator<FetchedRecord, undefined>, bytes: number, now: number): boolean {
    const isSameLog = super.fill(records, bytes, now);
    if (!this.peek()) this.nextDueAt = Infinity;
    return isSameLog;
  }

  /** Going back means that the topic was recreated. Records of the old topic finish in the old window. */
  override startAt(offset: number, now: number): void {
    if (offset < (this.position ?? 0)) this.window = new OffsetWindow();
    this.nextDueAt = Infinity;
    super.startAt(offset, now);
  }
}
