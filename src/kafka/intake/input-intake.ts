import { type Classification, classifyInput, classifyJson } from '../../contract/classify.js';
import type { Input } from '../../domain/callback/input.js';
import type { RecordHandler } from '../../domain/ports.js';
import { unreadable } from '../../contract/read.js';
import type { RawRecord } from '../../domain/callback/record.js';
import { retryForever } from '../../runtime/retry-forever.js';
import { type Schema, schemaIdOf } from '../schema-registry/registry.js';
import type { Cluster } from '../cluster.js';
import type { FetchedRecord } from '../record-batch/read.js';
import { FairReader, type Head } from './fair-reader.js';
import { type Intake, LOOK_AGAIN_MS, type PartitionFeed, type Signals } from './intake.js';
import { CommandScan, type Partition } from './partition.js';
import { readInput, rawRecordOf, timestampOf } from './read-input.js';
import { type Bounds, type Queued, TenantQueues } from './tenant-queues.js';

/** A record weighs 1 for each this many bytes, so the bounds are 32 MB of queued records and 64 MB in the engine. */
const BYTES_OF_ONE_WEIGHT = 3200;
export const INPUT_BOUNDS: Bounds = { queued: 10_000, running: 20_000 };
/** What a header takes in memory even if it is empty. */
const HEADER_OVERHEAD_BYTES = 200;
const SCANNED_AT_ONCE = 2000;
const NO_REGISTRY: Schema = { unusable: 'CALLBACKD_SCHEMA_REGISTRY_URL is not set; set it, or write JSON' };

interface InputHead extends Head, Classification {
  schema: Schema | undefined;
}

interface QueuedInput extends Queued {
  source: RawRecord;
  schema: Schema | undefined;
  /** Why its batch could not be read, if so. */
  why: string | undefined;
  /** For a command: tells the partition's watermark that it has been applied. */
  applied: (() => void) | undefined;
}

/** Requests and commands. Each tenant's go to the engine in each partition's order. */
export class InputIntake implements Intake {
  private readonly queues: TenantQueues<QueuedInput>;
  private readonly reader: FairReader<InputHead>;
  private readonly scans = new Set<CommandScan>();
  private readonly awaitingSchema = new Set<PartitionFeed>();

  constructor(
    private readonly cluster: Pick<Cluster, 'registry' | 'waitFor'>,
    engine: Pick<RecordHandler, 'input' | 'isReadyForInput' | 'room'>,
    private readonly signals: Signals,
    bounds = INPUT_BOUNDS,
  ) {
    const handle = ({ source, schema, why, applied }: QueuedInput): Promise<void> => {
      const handled = engine.input(inputOf(source, schema, why), source);
      return applied ? handled.then(applied) : handled;
    };
    const isReady = ({ tenant }: QueuedInput): boolean => engine.isReadyForInput(tenant);
    this.queues = new TenantQueues(bounds, { room: () => engine.room('input'), isReady, handle }, signals);
    this.reader = new FairReader<InputHead>(
      {
        inspect: (cursor, owner, record, now) => this.inspect(cursor as PartitionFeed, owner, record, now),
        fit: ({ tenant }, isBackfill) => this.queues.queued.fit(tenant, isBackfill),
        take: ({ tenant, weight, commandFor, schema }, { window }, owner, record, now) => {
          const { offset, unreadable: why } = record;
          const source = rawRecordOf(owner.name, owner.partition, record, now);
          const applied = commandFor === undefined ? undefined : owner.commands.take(offset, tenant, commandFor);
          this.queues.push({ tenant, weight, offset, owner, window, source, schema, why, applied });
        },
        skipped: notePassed,
      },
      signals.stopped,
    );
  }

  get running(): number {
    return this.queues.running;
  }

  offer(feed: PartitionFeed): void {
    if (feed instanceof CommandScan) this.scans.add(feed);
    else this.reader.offer(feed);
    this.signals.ready();
  }

  read(now: number): boolean {
    const hasMore = this.reader.read(now);
    this.queues.recheck(now, this.reader.isCatchingUp(now));
    return this.scan(now) || hasMore;
  }

  step(): boolean {
    return this.queues.step();
  }

  readyAt(now: number): number {
    return this.queues.size > 0 || this.reader.isWaiting ? now + LOOK_AGAIN_MS : Infinity;
  }

  /** Notes the commands that the scans have fetched. Returns true if there are more. */
  private scan(now: number): boolean {
    let left = SCANNED_AT_ONCE;
    for (const scan of this.scans) {
      const { owner } = scan;
      for (let record = scan.peek(); record; scan.advance(), record = scan.peek()) {
        if (left-- === 0) return true;
        const head = owner.commands.isFull ? 'later' : this.inspect(scan, owner, record, now);
        if (head === 'later') {
          scan.pause(now + 1000);
          break;
        }
        if (head !== 'ignore') notePassed(head, owner, record);
      }
      this.scans.delete(scan);
      this.signals.stopped(scan);
    }
    return false;
  }

  private inspect(
    feed: PartitionFeed,
    owner: Partition,
    record: FetchedRecord,
    now: number,
  ): InputHead | 'ignore' | 'later' {
    const { value, unreadable: why } = record;
    if (value === null && why === undefined) return 'ignore';
    const dueAt = timestampOf(record, now);
    const schemaId = value ? schemaIdOf(value) : undefined;
    const { registry } = this.cluster;
    const schema = schemaId === undefined ? undefined : registry ? registry.cached(schemaId) : NO_REGISTRY;
    if (schemaId !== undefined && !schema) {
      if (!(feed instanceof CommandScan)) feed.nextDueAt = dueAt;
      this.awaitSchema(feed, owner, schemaId);
      return 'later';
    }
    const { tenant, commandFor } =
      (value && !schema && classifyJson(value)) ||
      classifyInput(inputOf(rawRecordOf(owner.name, owner.partition, record, now), schema, why));
    return { tenant, commandFor, dueAt, weight: weightOf(record), schema };
  }

  private awaitSchema(feed: PartitionFeed, owner: Partition, id: number): void {
    if (this.awaitingSchema.has(feed)) return;
    this.awaitingSchema.add(feed);
    const { cluster } = this;
    retryForever(
      async () => owner.isRevoked || cluster.registry!.schema(id),
      (error) => cluster.waitFor('the schema registry', error),
    ).then(() => {
      this.awaitingSchema.delete(feed);
      this.offer(feed);
    }, this.signals.failed);
  }
}

function inputOf(source: RawRecord, schema: Schema | undefined, why: string | undefined): Input {
  return why === undefined ? readInput(source, schema) : unreadable('undecodable', why);
}

function notePassed({ tenant, commandFor }: InputHead, owner: Partition, { offset }: FetchedRecord): void {
  if (commandFor !== undefined) owner.commands.pass(offset, tenant, commandFor);
}

function weightOf({ key, value, headers }: FetchedRecord): number {
  let bytes = (key?.length ?? 0) + (value?.length ?? 0);
  for (const [name, value] of headers) bytes += HEADER_OVERHEAD_BYTES + name.length + (value?.length ?? 0);
  return Math.max(1, Math.ceil(bytes / BYTES_OF_ONE_WEIGHT));
}
