import type { BrokerId, KafkaClient, PartitionMetadata } from '../client/client.js';
import { hasCode } from '../client/errors.js';
import type { Cluster } from '../cluster.js';
import { explain, RecordRefused } from '../errors.js';
import { listPartitions } from '../offsets.js';
import type { ReconnectingClient } from '../reconnecting-client.js';
import { type OutgoingRecord, sizeOf } from '../record-batch/write.js';
import { PartitionQueue } from './partition-queue.js';
import { partitionOf } from './partitioner.js';

/** Half of Kafka's default `max.message.bytes`, so that a topic that someone else created accepts the batches too. */
const MAX_REQUEST_BYTES = 512 * 1024;
/** After a failure, writes fail at once for this long, so that thousands of waiting records don't each reconnect. */
const FAIL_FAST_MS = 200;
/** How soon a writer notices that its topic has been given more partitions. */
const METADATA_MAX_AGE_MS = 30_000;

/**
 * Writes to one topic. It has a client of its own, because a broker answers a connection's requests one at a time, and
 * because a failure replaces the client, which should not interrupt the writes to other topics.
 */
export class TopicWriter {
  private readonly client: ReconnectingClient;
  private metadata?: { partitions: PartitionMetadata[]; until: number };
  private failure?: { error: unknown; until: number };
  /** Records with no key go to the partitions round-robin. */
  private keylessCount = 0;

  constructor(
    cluster: Cluster,
    private readonly topic: string,
  ) {
    this.client = cluster.newClient();
  }

  /**
   * Tries once, and resolves when all in-sync replicas have the records. The result has an entry for each record: an
   * error if the topic refuses it even in a batch of its own, and otherwise undefined. Calls must not overlap.
   */
  async write(records: OutgoingRecord[]): Promise<(RecordRefused | undefined)[]> {
    if (this.failure && Date.now() < this.failure.until) throw this.failure.error;
    try {
      const refusals = new Map<OutgoingRecord, RecordRefused>();
      for (const chunk of chunksOf(records))
        await this.client.use((client) => this.writeChunk(client, chunk, refusals));
      return records.map((record) => refusals.get(record));
    } catch (error) {
      this.metadata = undefined;
      this.failure = { error, until: Date.now() + FAIL_FAST_MS };
      throw error;
    }
  }

  private async writeChunk(
    client: KafkaClient,
    records: OutgoingRecord[],
    refusals: Map<OutgoingRecord, RecordRefused>,
  ): Promise<void> {
    const partitions = await this.partitions(client);
    const queues = partitions.map(() => new PartitionQueue(refusals));
    for (const record of records) {
      queues[record.key ? partitionOf(record.key, queues.length) : this.keylessCount++ % queues.length]!.add(record);
    }
    while (queues.some((queue) => !queue.isEmpty)) await this.sendNextBatches(client, partitions, queues);
  }

  private async partitions(client: KafkaClient): Promise<PartitionMetadata[]> {
    if (!this.metadata || Date.now() > this.metadata.until) {
      const partitions = await listPartitions(client, [this.topic]);
      if (partitions.length === 0) throw new Error(`${this.topic} has no partitions yet`);
      this.metadata = { partitions, until: Date.now() + METADATA_MAX_AGE_MS };
    }
    return this.metadata.partitions;
  }

  /** Sends one request to each leader, with the next batch of each of its partitions. */
  private async sendNextBatches(
    client: KafkaClient,
    partitions: PartitionMetadata[],
    queues: PartitionQueue[],
  ): Promise<void> {
    const byLeader = new Map<BrokerId, Map<number, Buffer>>();
    for (const { partition, leader } of partitions) {
      const queue = queues[partition]!;
      if (queue.isEmpty) continue;
      byLeader.set(leader, (byLeader.get(leader) ?? new Map()).set(partition, queue.nextBatch(Date.now())));
    }
    const requests = Array.from(byLeader, async ([leader, batches]) => {
      const errors = await client.produce(leader, this.topic, batches);
      for (const partition of batches.keys()) queues[partition]!.onResponse(this.asRefusal(errors.get(partition)));
    });
    await Promise.all(requests);
  }

  /** Throws any error that is not about the records themselves. */
  private asRefusal(error: Error | undefined): RecordRefused | undefined {
    if (!error) return undefined;
    if (!hasCode(error, 'MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE', 'INVALID_RECORD')) throw error;
    return new RecordRefused(`${this.topic} refuses the record: ${explain(error)}`);
  }
}

/** Splits the records so that each chunk fits one request, unless a single record is larger than that. */
function* chunksOf(records: OutgoingRecord[]): Generator<OutgoingRecord[]> {
  let chunk: OutgoingRecord[] = [];
  let bytes = 0;
  for (const record of records) {
    const size = sizeOf(record, chunk.length);
    if (chunk.length > 0 && bytes + size > MAX_REQUEST_BYTES) {
      yield chunk;
      [chunk, bytes] = [[], 0];
    }
    chunk.push(record);
    bytes += size;
  }
  if (chunk.length > 0) yield chunk;
}
