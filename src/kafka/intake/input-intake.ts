import { type Classification, classifyInput, classifyJson } from '../../contract/classify.js';
import type { Input } from '../../domain/callback/input.js';
import type { RecordHandler } from '../../domain/ports.js';
import { unreadable } from '../../contract/read.js';
import type { RawRecord } from '../../domain/callback/record.js';
import { retryForever } from '../../runtime/retry-forever.js';
import type { Schema } from '../schema-registry/fetch-schema.js';
import { frameOf, type SchemaId } from '../schema-registry/framing.js';
import { NO_REGISTRY } from '../schema-registry/registry.js';
import type { Cluster } from '../cluster.js';
import type { FetchedRecord } from '../record-batch/read.js';
import { FairReader, type RecordSummary } from './fair-reader.js';
import { type Intake, POLL_MS, type PartitionFeed, type Signals } from './intake.js';
import { CommandScan, type Partition } from './partition.js';
import { readInput, rawRecordOf, timestampOf } from './read-input.js';
import { type Bounds, type Queued, TenantQueues } from './tenant-queues.js';

/** A record weighs 1 for each this many bytes, so the bounds are 32 MB of queued records and 64 MB in the engine. */
const BYTES_OF_ONE_WEIGHT = 3200;
export const INPUT_BOUNDS: Bounds = { queued: 10_000, running: 20_000 };
/** What a header takes in memory even if it is empty. */
const HEADER_OVERHEAD_BYTES = 200;
const SCANNED_AT_ONCE = 2000;

interface InputSummary extends RecordSummary, Classification {
  schema: Schema | undefined;
}

interface QueuedInput extends Queued {
  raw: RawRecord;
  schema: Schema | undefined;
  /** Why its batch could not be read, if so. */
  batchError: string | undefined;
  /** For a command: tells the partition's watermark that it has been applied. */
  applied: (() => void) | undefined;
}

/** Requests and commands. Each tenant's go to the engine in each partition's order. */
export class InputIntake implements Intake {
  private readonly queues: TenantQueues<QueuedInput>;
  private readonly reader: FairReader<InputSummary>;
  private readonly scans = new Set<CommandScan>();
  private readonly awaitingSchema = new Set<PartitionFeed>();

  constructor(
    private readonly cluster: Pick<Cluster, 'registry' | 'waitFor'>,
    engine: Pick<RecordHandler, 'input' | 'isReadyForInput' | 'room'>,
    private readonly signals: Signals,
    bounds = INPUT_BOUNDS,
  ) {
    const handle = ({ raw, schema, batchError, applied, owner }: QueuedInput): Promise<void | 'abandoned'> => {
      const handled = engine.input(inputOf(raw, schema, batchError), raw, owner);
      return applied ? handled.then((result) => (result === 'abandoned' ? result : applied())) : handled;
    };
    const isReady = ({ tenant }: QueuedInput): boolean => engine.isReadyForInput(tenant);
    this.queues = new TenantQueues(bounds, { room: () => engine.room('input'), isReady, handle }, signals);
    this.reader = new FairReader<InputSummary>(
      {
        inspect: (cursor, owner, record, now) => this.inspect(cursor as PartitionFeed, owner, record, now),
        fit: ({ tenant }, isBackfill) => this.queues.queued.fit(tenant, isBackfill),
        take: ({ tenant, weight, commandFor, schema }, { window }, owner, record, now) => {
          const { offset, unreadable: batchError } = record;
          const raw = rawRecordOf(owner.name, owner.partition, record, now);
          const applied = commandFor === undefined ? undefined : owner.commands.noteQueued(offset, tenant, commandFor);
          this.queues.push({ tenant, weight, offset, owner, window, raw, schema, batchError, applied });
        },
        skipped: noteSkippedCommand,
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
    return this.queues.size > 0 || this.reader.isWaiting ? now + POLL_MS : Infinity;
  }

  /** Notes the commands that the scans have fetched. Returns true if there are more. */
  private scan(now: number): boolean {
    let left = SCANNED_AT_ONCE;
    for (const scan of this.scans) {
      const { owner } = scan;
      for (let record = scan.peek(); record; scan.advance(), record = scan.peek()) {
        if (left-- === 0) return true;
        const summary = owner.commands.isFull ? 'later' : this.inspect(scan, owner, record, now);
        if (summary === 'later') {
          scan.pause(now + 1000);
          break;
        }
        if (summary !== 'ignore') noteSkippedCommand(summary, owner, record);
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
  ): InputSummary | 'ignore' | 'later' {
    const { value, unreadable: batchError } = record;
    if (value === null && batchError === undefined) return 'ignore';
    const dueAt = timestampOf(record, now);
    const schemaId = value ? frameOf(value, record.headers)?.schemaId : undefined;
    const { registry } = this.cluster;
    const schema = schemaId === undefined ? undefined : registry ? registry.cached(schemaId) : NO_REGISTRY;
    if (schemaId !== undefined && !schema) {
      if (!(feed instanceof CommandScan)) feed.nextDueAt = dueAt;
      this.awaitSchema(feed, owner, schemaId);
      return 'later';
    }
    const { tenant, commandFor } =
      (value && !schema && classifyJson(value)) ||
      classifyInput(inputOf(rawRecordOf(owner.name, owner.partition, record, now), schema, batchError));
    return { tenant, commandFor, dueAt, weight: weightOf(record), schema };
  }

  private awaitSchema(feed: PartitionFeed, owner: Partition, id: SchemaId): void {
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

function inputOf(raw: RawRecord, schema: Schema | undefined, batchError: string | undefined): Input {
  return batchError === undefined ? readInput(raw, schema) : unreadable('undecodable', batchError);
}

function noteSkippedCommand({ tenant, commandFor }: InputSummary, owner: Partition, { offset }: FetchedRecord): void {
  if (commandFor !== undefined) owner.commands.noteSkipped(offset, tenant, commandFor);
}

function weightOf({ key, value, headers }: FetchedRecord): number {
  let bytes = (key?.length ?? 0) + (value?.length ?? 0);
  for (const [name, value] of headers) bytes += HEADER_OVERHEAD_BYTES + name.length + (value?.length ?? 0);
  return Math.max(1, Math.ceil(bytes / BYTES_OF_ONE_WEIGHT));
}
