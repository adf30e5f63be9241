import { type Hold, MAX_HOLDS_PER_TENANT, type Watermark, watermarkOf } from '../../domain/scheduling/watermark.js';
import type { LogEnd } from '../fetch/feed.js';

const SAMPLE_EVERY_MS = 100;
const MAX_SAMPLES = 4096;
/** With skipped commands of this many tenants, the scan for commands stops, and so does the watermark. */
const MAX_SKIPPED_TENANTS = 10_000;

/** From `since` until `time`, the log ended at `offset`. */
interface Sample {
  offset: number;
  since: number;
  time: number;
}

/** A tenant's commands that a cursor has seen and left in Kafka. */
interface SkippedCommands {
  first: number;
  last: number;
  /** The requests that they concern, unless there are too many. */
  ids: Set<string> | undefined;
}

/**
 * Works out one partition's watermark: the time up to which its commands have been applied. A record is dated by when
 * the end of the log was seen to pass it, on this instance's clock, so a producer's wrong clock does not matter.
 */
export class CommandTracker {
  private samples: Sample[] = [];
  /** Commands that are in memory, and not applied yet. */
  private readonly taken = new Set<Hold>();
  private readonly skipped = new Map<string, SkippedCommands>();

  get isFull(): boolean {
    return this.skipped.size >= MAX_SKIPPED_TENANTS;
  }

  sawEnd({ offset, time }: LogEnd): void {
    const [before, last] = [this.samples.at(-2), this.samples.at(-1)];
    if (last && (time < last.time || offset < last.offset)) return;
    if (last && (offset === last.offset || (before && last.time - before.time < SAMPLE_EVERY_MS))) {
      last.offset = offset;
      last.time = time;
    } else this.samples.push({ offset, since: time, time });
    if (this.samples.length > MAX_SAMPLES) this.samples = this.samples.filter((_, index) => index % 2 === 0);
  }

  /** The latest time at which the record at `offset` is known not to have been in the log yet, or 0. */
  timeBefore(offset: number): number {
    return this.samples[this.countUpTo(offset) - 1]?.time ?? 0;
  }

  /** When the log was first seen to reach past `offset`. Infinity if it has not been. */
  firstSeenBeyond(offset: number): number {
    return this.samples[this.countUpTo(offset)]?.since ?? Infinity;
  }

  /** Returns the function to call once the command has been applied. */
  noteQueued(offset: number, tenant: string, id: string): () => void {
    const hold = { tenant, id, time: this.timeBefore(offset) };
    this.taken.add(hold);
    return () => this.taken.delete(hold);
  }

  noteSkipped(offset: number, tenant: string, id: string): void {
    const skipped = this.skipped.get(tenant) ?? { first: offset, last: offset, ids: new Set<string>() };
    this.skipped.set(tenant, skipped);
    skipped.first = Math.min(skipped.first, offset);
    skipped.last = Math.max(skipped.last, offset);
    if (skipped.ids && skipped.ids.add(id).size > MAX_HOLDS_PER_TENANT) skipped.ids = undefined;
  }

  /** Every command before `scannedTo` has been seen, and a tenant's have been taken up to `takenTo(tenant)`. */
  watermark(partition: string, scannedTo: number, takenTo: (tenant: string) => number): Watermark {
    const holds = [...this.taken];
    for (const [tenant, { first, last, ids }] of this.skipped) {
      const from = Math.max(first, takenTo(tenant));
      const time = this.timeBefore(from);
      if (from > last) this.skipped.delete(tenant);
      else holds.push(...(ids ? Array.from(ids, (id) => ({ tenant, id, time })) : [{ tenant, time }]));
    }
    return watermarkOf(partition, this.timeBefore(scannedTo), holds);
  }

  /** No record before `offset` will be asked about again. */
  forgetBefore(offset: number): void {
    this.samples.splice(0, this.countUpTo(offset) - 1);
  }

  /** The topic has been deleted and made again. */
  forgetLog(): void {
    this.samples = [];
    this.skipped.clear();
  }

  /** How many samples have the log ending at or before `offset`. */
  private countUpTo(offset: number): number {
    let [low, high] = [0, this.samples.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.samples[middle]!.offset <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
