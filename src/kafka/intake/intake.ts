import type { Feed } from '../fetch/feed.js';
import type { Backfill, CommandScan, Partition } from './partition.js';

/** The engine can get room without finishing a record, so an intake that is waiting polls this often. */
export const POLL_MS = 20;

export type PartitionFeed = Partition | Backfill | CommandScan;

/** Takes the records of one group's partitions, and hands them to the engine one at a time. */
export interface Intake {
  /** The feed has records to take. */
  offer(feed: PartitionFeed): void;
  /** Takes fetched records into memory. Returns true if there is more to take at once. */
  read(now: number): boolean;
  /** Hands over one record. Returns false if it has none that is ready. */
  step(): boolean;
  /** The next time at which it will have something to do, if nothing else happens. */
  readyAt(now: number): number;
  /** Records that the engine has not finished. */
  readonly running: number;
}

/** What an intake tells the consumers. */
export interface Signals {
  /** A feed has been read as far as it can be for now, so it may be time to fetch. */
  stopped: (feed: Feed) => void;
  /** It may be worth calling `read` and `step` again. */
  ready: () => void;
  /** The engine rejected a record, which it never should. The record stays uncommitted. */
  failed: (error: unknown) => void;
}
