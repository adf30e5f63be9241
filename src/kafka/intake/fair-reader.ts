import type { Feed } from '../fetch/feed.js';
import type { FetchedRecord } from '../record-batch/read.js';
import type { Fit } from './fair-share.js';
import type { Cursor } from './cursor.js';
import { Backfill, Partition } from './partition.js';

/** How many records are inspected before the event loop is yielded. A large record counts as several. */
const RECORDS_AT_ONCE = 2000;
/** A partition counts as far behind while about this much weight is unread, and its fetches keep coming. */
const FAR_BEHIND_WEIGHT = 2000;
const NEXT_FETCH_WITHIN_MS = 1000;
const OVERDUE_MS = 250;

/** What must be known of a record to decide whether to take it now. */
export interface RecordSummary {
  tenant: string;
  dueAt: number;
  weight: number;
}

/** Where the reader puts records. The input topics and the tiers each have an implementation. */
export interface Sink<H extends RecordSummary> {
  /**
   * `ignore` passes over the record. `later` stops the cursor, and the sink must then arrange for it to be offered
   * again.
   */
  inspect(cursor: Cursor, owner: Partition, record: FetchedRecord, now: number): H | 'ignore' | 'later';
  fit(summary: H, isBackfill: boolean, now: number): Fit;
  take(summary: H, cursor: Cursor, owner: Partition, record: FetchedRecord, now: number): void;
  skipped?(summary: H, owner: Partition, record: FetchedRecord): void;
}

/**
 * Takes fetched records into memory, and keeps one tenant's backlog from standing in front of everybody's. A tenant
 * that is over its share has its records skipped, and a backfill comes back for them.
 */
export class FairReader<H extends RecordSummary> {
  /** The cursors that have fetched records, each with the summary of its first record once that is known. */
  private readonly offered = new Map<Partition | Backfill, { record: FetchedRecord; summary: H } | undefined>();
  /** The partitions that are being read far from their ends, and when each last was. */
  private readonly farBehind = new Map<Partition, number>();
  private budget = 0;

  constructor(
    private readonly sink: Sink<H>,
    /** A cursor has stopped: it is at the end of its fetch, or blocked. */
    private readonly onStopped: (feed: Feed) => void,
  ) {}

  /** Whether a cursor is waiting for room. */
  get isWaiting(): boolean {
    return this.offered.size > 0;
  }

  /** Whether a partition is being read far from its end, so that some tenants' records may be still to find. */
  isCatchingUp(now: number): boolean {
    for (const [partition, at] of this.farBehind) {
      if (partition.isBlocked || now - at > NEXT_FETCH_WITHIN_MS) this.farBehind.delete(partition);
    }
    return this.farBehind.size > 0;
  }

  offer(cursor: Partition | Backfill): void {
    cursor.isBlocked = false;
    if (!this.offered.has(cursor)) this.offered.set(cursor, undefined);
  }

  /** Returns true if it stopped only to give way to other work. */
  read(now: number): boolean {
    // Backfills go first, or the partitions' own cursors could keep the buffer full.
    return [Backfill, Partition].map((kind) => this.readAll(kind, now)).includes(true);
  }

  private readAll(kind: typeof Backfill | typeof Partition, now: number): boolean {
    this.budget = RECORDS_AT_ONCE;
    for (const cursor of this.offered.keys()) {
      if (!(cursor instanceof kind)) continue;
      const wasBlocked = cursor.isBlocked;
      const stop = this.readOne(cursor, now);
      if (stop === 'budget') return true;
      cursor.isBlocked = stop !== 'end';
      if (stop !== 'room') this.offered.delete(cursor);
      if (stop !== 'room' || !wasBlocked) this.onStopped(cursor);
    }
    return false;
  }

  private readOne(cursor: Partition | Backfill, now: number): 'end' | 'budget' | 'room' | 'later' {
    const owner = cursor instanceof Backfill ? cursor.owner : cursor;
    for (let record = cursor.peek(); record; record = cursor.peek()) {
      if (cursor instanceof Backfill && !cursor.isActive) {
        cursor.pause(0);
        break;
      }
      if (this.budget <= 0) return 'budget';
      const known = this.offered.get(cursor);
      const summary = known?.record === record ? known.summary : this.sink.inspect(cursor, owner, record, now);
      if (summary === 'later') this.farBehind.delete(owner);
      if (summary === 'later') return cursor.peek() ? 'later' : 'end';
      if (summary !== 'ignore' && !this.place(cursor, owner, record, summary, now)) {
        cursor.nextDueAt = summary.dueAt;
        this.offered.set(cursor, { record, summary });
        return 'room';
      }
      this.budget -= summary === 'ignore' ? 1 : summary.weight;
      // Until a backfill has fetched its next record, the due time of its last one is the best estimate.
      if (cursor === owner) cursor.nextDueAt = Infinity;
      else if (summary !== 'ignore') cursor.nextDueAt = summary.dueAt;
      cursor.isBlocked = false;
      cursor.advance();
    }
    return 'end';
  }

  /** Takes the record, or passes over it. False if the cursor has to wait for room. */
  private place(
    cursor: Partition | Backfill,
    owner: Partition,
    record: FetchedRecord,
    summary: H,
    now: number,
  ): boolean {
    const { sink } = this;
    const { tenant } = summary;
    if (cursor instanceof Backfill) {
      if (!owner.isFor(cursor, tenant, record.offset)) return true;
      if (sink.fit(summary, true, now) !== 'fits') return false;
    } else {
      const fit = owner.isSkipping(tenant) ? 'over share' : sink.fit(summary, false, now);
      if (fit === 'full' || (fit === 'over share' && !owner.skip(tenant))) return false;
      // On a tier, what lies ahead may simply not be due yet.
      const isOverdue = summary.dueAt <= now - OVERDUE_MS || fit === 'over share';
      if (isOverdue && (owner.stableEnd - record.offset) * summary.weight > FAR_BEHIND_WEIGHT)
        this.farBehind.set(owner, now);
      else this.farBehind.delete(owner);
      if (fit === 'over share') {
        sink.skipped?.(summary, owner, record);
        return true;
      }
    }
    cursor.window.begin(record.offset, summary.dueAt);
    sink.take(summary, cursor, owner, record, now);
    return true;
  }
}
