import type { Partition } from './partition.js';

/** Takes the records of one group's partitions, and hands them to the engine one at a time. */
export interface Intake {
  /** The partition has records to take. */
  offer(partition: Partition): void;
  /** Hands over one record. Returns false if it has none that is ready. */
  step(now: number): boolean;
  /** Records that the engine has not finished. */
  readonly running: number;
}

/** What an intake tells the consumers. */
export interface Signals {
  /** A partition has been read to the end of its fetch. */
  hungry: () => void;
  /** It may be worth calling `step` again. */
  ready: () => void;
  /** The engine rejected a record, which it never should. The record stays uncommitted. */
  failed: (error: unknown) => void;
}
