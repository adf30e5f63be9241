import type { Watermark } from '../../domain/scheduling/watermark.js';
import { Feed, type LogEnd } from '../fetch/feed.js';
import { CommandTracker } from './command-tracker.js';
import { Cursor } from './cursor.js';

/** Each reads the partition once more, so beyond this many, tenants share them. */
const MAX_BACKFILLS = 4;
const MAX_SKIPPED_TENANTS = 1024;
/** A partition that is behind by this many records is fetched in large pieces, to find the other tenants' sooner. */
const BEHIND_RECORDS = 100;
const LARGE_FETCH_BYTES = 4 * 2 ** 20;
/** A watermark that is older than this is stuck: an idle partition's is renewed more often. */
const STALE_WATERMARK_MS = 700;

/** The offsets between which a tenant's records have been skipped, and the cursor that will come back for them. */
interface Skipped {
  from: number;
  last: number;
  backfill: Backfill;
}

/** Reads part of a partition a second time, for the records of tenants that were skipped. */
export class Backfill extends Cursor {
  /** The offset after the last record that it has to take. */
  end = 0;

  constructor(
    readonly owner: Partition,
    from: number,
  ) {
    super(owner.topic, owner.partition, from);
  }

  get isActive(): boolean {
    return this.position! < this.end;
  }
}

/** Reads ahead of a partition's own cursor, uncommitted records too, only to learn which commands are coming. */
export class CommandScan extends Feed {
  override fetchBytes = LARGE_FETCH_BYTES;

  constructor(readonly owner: Partition) {
    super(owner.topic, owner.partition, 0);
  }

  override sawEnd(end: LogEnd): void {
    this.owner.commands.sawEnd(end);
  }
}

/**
 * A partition that this instance has been assigned. As a cursor it reads to the end of the log, skipping the records of
 * any tenant that has too many in memory. A backfill takes those later, in order, and the commit waits for it.
 */
export class Partition extends Cursor {
  /** What the group is known to hold. */
  committed?: number;
  isRevoked = false;
  readonly commands = new CommandTracker();
  /** The offset at which committed records end: an open transaction may begin there. */
  stableEnd = 0;
  private scan = new CommandScan(this);
  private backfills: Backfill[] = [];
  private readonly skipped = new Map<string, Skipped>();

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

  /** Leaves the record at the cursor for a backfill. False if too many tenants are being skipped already. */
  skip(tenant: string): boolean {
    const offset = this.peek()!.offset;
    let skipped = this.skipped.get(tenant);
    if (!skipped) {
      if (this.skipped.size >= MAX_SKIPPED_TENANTS) return false;
      this.skipped.set(tenant, (skipped = { from: offset, last: offset, backfill: this.backfillFrom(offset) }));
    }
    skipped.last = offset;
    skipped.backfill.end = offset + 1;
    return true;
  }

  /** Whether some of the tenant's records are still to be backfilled, which its later ones must not overtake. */
  isSkipping(tenant: string): boolean {
    const skipped = this.skipped.size > 0 && this.skipped.get(tenant);
    if (!skipped) return false;
    if (skipped.backfill.position! <= skipped.last) return true;
    this.skipped.delete(tenant);
    return false;
  }

  /** Whether the record at `offset` was left for this backfill. */
  isFor(backfill: Backfill, tenant: string, offset: number): boolean {
    const skipped = this.skipped.get(tenant);
    return skipped?.backfill === backfill && offset >= skipped.from && offset <= skipped.last;
  }

  activeBackfills(): Backfill[] {
    if (this.backfills.length === 0) return this.backfills;
    this.backfills = this.backfills.filter(({ isActive, window }) => isActive || !window.isEmpty);
    const active = this.backfills.filter(({ isActive }) => isActive);
    if (active.length === 0) this.skipped.clear();
    return active;
  }

  committable(): number | undefined {
    if (this.position === undefined) return undefined;
    const behind = this.backfills.map((it) => it.window.committable(it.isActive ? it.position! : Infinity));
    return Math.min(this.window.committable(this.position), ...behind);
  }

  override earliestDue(): number {
    const behind = this.backfills.map((it) => (it.isActive ? it.earliestDue() : it.window.earliestDue()));
    return Math.min(super.earliestDue(), ...behind);
  }

  /** Since when records have been in the partition that this cursor has not reached, as behind an open transaction. */
  unreadSince(): number {
    return this.commands.firstSeenBeyond(this.position ?? 0);
  }

  watermark(): Watermark {
    this.commands.forgetBefore(this.committable() ?? 0);
    return this.commands.watermark(`${this.name}:${this.partition}`, this.scannedTo, (tenant) => {
      const skipped = this.isSkipping(tenant) && this.skipped.get(tenant)!;
      return skipped ? Math.max(skipped.from, skipped.backfill.position!) : (this.position ?? 0);
    });
  }

  /**
   * Returns the command scan if the watermark needs it: this cursor is blocked by a full buffer or an open transaction.
   */
  scanIfStuck(now: number): CommandScan | undefined {
    const { position, scan, scannedTo } = this;
    if (position === undefined || now - this.commands.timeBefore(scannedTo) < STALE_WATERMARK_MS) return undefined;
    const isStuck =
      this.isBlocked || scan.position! > position || (position >= this.stableEnd && this.unreadSince() < now);
    if (!isStuck) return undefined;
    if (scan.position! < position && scan.needsFetch(now)) scan.startAt(position, now);
    return scan;
  }

  override sawEnd(end: LogEnd): void {
    this.stableEnd = end.stable;
    // A tier is always behind, and a large piece of it would mostly be thrown away as not yet due.
    const isBehind = this.name.startsWith('retry.')
      ? this.skipped.size > 0
      : end.stable - this.position! > BEHIND_RECORDS;
    this.fetchBytes = isBehind ? LARGE_FETCH_BYTES : Feed.USUAL_FETCH_BYTES;
    this.commands.sawEnd(end);
  }

  override startAt(offset: number, now: number): void {
    if (offset < (this.position ?? 0)) {
      this.dropBackfills();
      this.commands.forgetLog();
      this.scan = new CommandScan(this);
    }
    this.committed = undefined;
    super.startAt(offset, now);
  }

  revoke(): void {
    this.isRevoked = true;
    for (const feed of [this, this.scan, ...this.backfills]) feed.pause(Infinity);
  }

  /** Every command before this offset has been seen. */
  private get scannedTo(): number {
    return Math.max(this.position ?? 0, this.scan.position!);
  }

  /** A tenant gets a backfill of its own if one is free, so that a large backlog does not wait behind a huge one. */
  private backfillFrom(offset: number): Backfill {
    const active = this.backfills.filter(({ isActive }) => isActive);
    if (active.length >= MAX_BACKFILLS) return active.reduce((a, b) => (b.position! > a.position! ? b : a));
    const backfill = new Backfill(this, offset);
    this.backfills.push(backfill);
    return backfill;
  }

  private dropBackfills(): void {
    for (const backfill of this.backfills.splice(0)) backfill.pause(Infinity);
    this.skipped.clear();
  }
}
