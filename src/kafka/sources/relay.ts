import { setImmediate } from 'node:timers/promises';
import type { Mapped } from '../../contract/sources/mapping.js';
import type { RecordResult, Source } from '../../contract/sources/source.js';
import { type Rejection, rejectionOf } from '../../domain/callback/input.js';
import type { RawRecord } from '../../domain/callback/record.js';
import type { Cluster } from '../cluster.js';
import type { RecordRefused } from '../errors.js';
import { rawRecordOf } from '../intake/read-input.js';
import { originHeaders } from '../produce/rejected-copies.js';
import type { FetchedRecord } from '../record-batch/read.js';
import { type OutgoingRecord, textHeaders } from '../record-batch/write.js';
import { framedJson } from '../schema-registry/framed-json.js';
import { type Decode, isGap, readRecord } from './read-record.js';
import type { SourcePartition } from './source-partition.js';

/** The length of a W3C `traceparent`. Anything longer is not one, and must not enlarge the request. */
const TRACEPARENT_LENGTH = 55;

export interface RelayPorts {
  /** Writes requests in order, and waits out any outage. The result has the refusal of each that was refused. */
  write(requests: OutgoingRecord[]): Promise<(RecordRefused | undefined)[]>;
  reject(rejection: Rejection, record: RawRecord): Promise<void>;
  count(source: Source, result: RecordResult, records: number): void;
}

type Relayed = Extract<Mapped, { result: 'relayed' }>;

/**
 * Turns a source's records into requests on the topic `requested`. A record is committed only after its request has
 * been written. After a crash it is written again, and the engine drops the repeat by its id.
 */
export class Relay {
  private readonly draining = new Map<SourcePartition, Promise<void>>();
  private isStopped = false;

  constructor(
    private readonly cluster: Pick<Cluster, 'registry' | 'retryUntilDone'>,
    private readonly source: Source,
    private readonly ports: RelayPorts,
    private readonly signals: { needsFetch(): void; failed(error: unknown): void },
  ) {}

  /** The partition has records to take. */
  offer(partition: SourcePartition): void {
    if (this.draining.has(partition)) return;
    const draining = this.drain(partition).catch((error: unknown) => {
      // The slice is not finished, so a later one must not be either: that would commit both.
      partition.revoke();
      this.signals.failed(error);
    });
    this.draining.set(partition, draining);
  }

  /** Takes no more records, and resolves when those that it has taken are finished. */
  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all(this.draining.values());
  }

  private async drain(partition: SourcePartition): Promise<void> {
    for (await setImmediate(); partition.peek() && !this.isStopped; await setImmediate()) {
      const slice = partition.take();
      // The next fetch runs while this slice is written.
      if (!partition.peek()) this.signals.needsFetch();
      await this.relay(partition, slice.records);
      slice.finish();
    }
    this.draining.delete(partition);
  }

  private async relay(partition: SourcePartition, records: FetchedRecord[]): Promise<void> {
    const counts = new Map<RecordResult, number>();
    const count = (result: RecordResult): unknown => counts.set(result, (counts.get(result) ?? 0) + 1);
    const relayed: [FetchedRecord, Relayed][] = [];
    const rejected: [FetchedRecord, Rejection][] = [];
    for (const record of records) {
      if (isGap(record)) continue;
      // Spreading the record would add a tenth to the cost of one that is passed over.
      const { offset, timestamp, key, value, headers, unreadable } = record;
      const placed = { partition: partition.partition, offset, timestamp, key, value, headers, unreadable };
      let mapped = readRecord(this.source, placed, this.decode);
      if (mapped instanceof Promise) {
        // The schema may take long to come, and the fetcher must not keep the other partitions waiting for this one.
        partition.isBlocked = true;
        mapped = await mapped;
        partition.isBlocked = false;
      }
      if (mapped.result === 'relayed') relayed.push([record, mapped]);
      else if (mapped.result === 'rejected') rejected.push([record, mapped.rejection]);
      else count(mapped.result);
    }

    const requests = relayed.map(([record, mapped]) => this.requestRecord(partition, record, mapped));
    const refusals = requests.length > 0 ? await this.ports.write(requests) : [];
    relayed.forEach(([record, { request }], index) => {
      const refusal = refusals[index];
      if (!refusal) return void count('relayed');
      rejected.push([record, rejectionOf(request, 'too_large', `${refusal.message}; raise its max.message.bytes`)]);
    });
    await Promise.all(rejected.map(([record, rejection]) => this.reject(partition, record, rejection)));
    counts.set('rejected', rejected.length);
    for (const [result, number] of counts) this.ports.count(this.source, result, number);
  }

  /** It has the key that the API would give it, so that one lane's requests stay in one partition. */
  private requestRecord(
    { topic, partition }: SourcePartition,
    { offset }: FetchedRecord,
    mapped: Relayed,
  ): OutgoingRecord {
    const { request, value, traceparent } = mapped;
    const headers = originHeaders({ source: this.source.name, topic, partition, offset });
    if (traceparent?.length === TRACEPARENT_LENGTH) headers.traceparent = traceparent;
    return { key: Buffer.from(request.orderingKey ?? request.id), value, headers: textHeaders(headers) };
  }

  private reject({ topic, partition }: SourcePartition, record: FetchedRecord, rejection: Rejection): Promise<void> {
    const source = this.source.name;
    const place = `source ${source}, ${topic} partition ${partition} offset ${record.offset}`;
    return this.ports.reject(
      { ...rejection, message: `${place}: ${rejection.message}` },
      { ...rawRecordOf(topic, partition, record, Date.now()), source },
    );
  }

  private readonly decode: Decode = (value, headers) => {
    const { cluster } = this;
    const attempt = (): ReturnType<Decode> => framedJson(cluster.registry, value, headers);
    return attempt()?.catch(() => cluster.retryUntilDone('the schema registry', () => attempt()!));
  };
}
