import { digest } from '../../../src/domain/callback/ids.js';
import type { Ticket } from '../../../src/domain/scheduling/ticket.js';
import { TIERS, tierTopic } from '../../../src/domain/scheduling/tiers.js';
import type { FetchedRecord } from '../../../src/kafka/record-batch/read.js';
import type { Reader } from './reader.js';

export interface Entry extends FetchedRecord {
  /** The parsed value, for a record on a tier. */
  ticket?: Ticket;
  /** The record belongs to a transaction that is open, or was aborted. */
  isUncommitted?: boolean;
}

export class LogPartition {
  entries: Entry[] = [];
  committed = 0;
  /** Where an open transaction begins, and when it will end. */
  transaction?: { from: number; until: number };
  /** Only the owner may commit. A reader that has lost the partition without knowing it still reads. */
  owner?: Reader;
  readonly readers = new Set<Reader>();

  constructor(
    readonly topic: string,
    readonly index: number,
  ) {}

  get isTier() {
    return this.topic !== REQUESTED && this.topic !== COMMAND;
  }

  append(content: object, timestamp: number, more?: Partial<Entry>) {
    const value = Buffer.from(JSON.stringify(content));
    this.entries.push({ offset: this.entries.length, timestamp, key: null, value, headers: [], ...more });
    this.notify();
  }

  notify() {
    for (const reader of this.readers) reader.fetch();
  }
}

export const REQUESTED = 'requested';
export const COMMAND = 'internal.command';

/** The topics that callbackd reads. */
export class ModelLog {
  readonly partitions: LogPartition[];
  private readonly topics: Map<string, LogPartition[]>;

  constructor(width: number) {
    const partitionsOf = (topic: string) => Array.from({ length: width }, (_, index) => new LogPartition(topic, index));
    this.topics = new Map([REQUESTED, COMMAND, ...TIERS.map(tierTopic)].map((topic) => [topic, partitionsOf(topic)]));
    this.partitions = [...this.topics.values()].flat();
  }

  of(topic: string) {
    return this.topics.get(topic)!;
  }

  partitionFor(topic: string, key: string) {
    const partitions = this.of(topic);
    return partitions[parseInt(digest(key).slice(0, 4), 16) % partitions.length];
  }
}
