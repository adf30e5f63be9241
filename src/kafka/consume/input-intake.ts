import type { Handler } from '../../callback/ports.js';
import { unreadable } from '../../callback/read.js';
import { persist } from '../../runtime/persist.js';
import { type Schema, schemaIdOf } from '../avro/registry.js';
import type { Cluster } from '../cluster.js';
import type { Fetched } from '../fetch/records.js';
import type { Intake, Signals } from './intake.js';
import type { Partition } from './partition.js';
import { readInput, sourceOf } from './read-input.js';

export const MOST_RECORDS = 20_000;
export const MOST_BYTES = 64 * 2 ** 20;
const NO_REGISTRY: Schema = { unusable: 'CALLBACKD_SCHEMA_REGISTRY_URL is not set; set it, or write JSON' };

/** Requests and commands, in each partition's order, with a bound on those that are unfinished. */
export class InputIntake implements Intake {
  running = 0;
  private bytes = 0;
  /** Each is read to the end of its fetch before the next, so that few expanded batches are in memory. */
  private readonly queue = new Set<Partition>();

  constructor(
    private readonly cluster: Pick<Cluster, 'registry' | 'waitFor'>,
    private readonly handler: Pick<Handler, 'input'>,
    private readonly signals: Signals,
  ) {}

  offer(partition: Partition): void {
    this.queue.add(partition);
    this.signals.ready();
  }

  step(now: number): boolean {
    if (this.running >= MOST_RECORDS || this.bytes >= MOST_BYTES) return false;
    for (const partition of this.queue) {
      const record = partition.peek();
      if (record && !partition.isRevoked && this.take(partition, record, now)) return true;
      this.queue.delete(partition);
      this.signals.hungry();
    }
    return false;
  }

  /** Returns false if the record has to wait for its schema, and its partition with it. */
  private take(partition: Partition, record: Fetched, now: number): boolean {
    const { value, unreadable: why, offset } = record;
    if (value === null && why === undefined) {
      partition.advance();
      return true;
    }
    const source = sourceOf(partition.name, partition.partition, record, now);
    const schemaId = value ? schemaIdOf(value) : undefined;
    const { registry } = this.cluster;
    const schema = schemaId === undefined ? undefined : registry ? registry.cached(schemaId) : NO_REGISTRY;
    if (schemaId !== undefined && !schema) {
      partition.nextDueAt = source.timestamp;
      this.awaitSchema(partition, schemaId);
      return false;
    }

    const input = why === undefined ? readInput(source, schema) : unreadable('undecodable', why);
    const { window } = partition;
    const bytes = sizeOf(record);
    window.begin(offset, source.timestamp);
    partition.nextDueAt = Infinity;
    partition.advance();
    this.running++;
    this.bytes += bytes;
    this.handler.input(input, source).then(() => {
      window.finish(offset);
      this.running--;
      this.bytes -= bytes;
      this.signals.ready();
    }, this.signals.failed);
    return true;
  }

  private awaitSchema(partition: Partition, id: number): void {
    const { cluster } = this;
    persist(
      async () => partition.isRevoked || cluster.registry!.schema(id),
      (error) => cluster.waitFor('the schema registry', error),
    ).then(() => this.offer(partition), this.signals.failed);
  }
}

function sizeOf({ key, value, headers }: Fetched): number {
  let bytes = (key?.length ?? 0) + (value?.length ?? 0);
  for (const [name, value] of headers) bytes += name.length + (value?.length ?? 0);
  return bytes;
}
