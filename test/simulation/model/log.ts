import { digest } from '../../../src/callback/ids.js';
import type { Input } from '../../../src/callback/input.js';
import type { Ticket } from '../../../src/callback/ticket.js';
import { TIERS, tierTopic } from '../../../src/callback/tiers.js';
import type { Reader } from './reader.js';

export interface Entry {
  timestamp: number;
  value: Input | Ticket;
}

export class Partition {
  entries: Entry[] = [];
  committed = 0;
  /** Only this one may commit. One that has lost the partition without knowing it still reads. */
  owner?: Reader;
  readonly readers = new Set<Reader>();

  constructor(
    readonly topic: string,
    readonly index: number,
  ) {}
}

export const REQUESTED = 'requested';
export const COMMAND = 'internal.command';

/** The topics that callbackd reads. */
export class ModelLog {
  readonly partitions: Partition[];
  private readonly topics: Map<string, Partition[]>;

  constructor(width: number) {
    const partitionsOf = (topic: string) => Array.from({ length: width }, (_, index) => new Partition(topic, index));
    this.topics = new Map([REQUESTED, COMMAND, ...TIERS.map(tierTopic)].map((topic) => [topic, partitionsOf(topic)]));
    this.partitions = [...this.topics.values()].flat();
  }

  of(topic: string) {
    return this.topics.get(topic)!;
  }

  append(topic: string, key: string, entry: Entry) {
    const partitions = this.of(topic);
    const partition = partitions[parseInt(digest(key).slice(0, 4), 16) % partitions.length];
    partition.entries.push(entry);
    for (const reader of partition.readers) reader.fetchSoon();
  }
}
