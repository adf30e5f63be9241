import type { PartitionMetadata } from 'kafkajs';
import { type Brokers, inTime } from '../client/client.js';
import type { Link } from '../client/link.js';
import type { Cluster } from '../cluster.js';
import { explain, RecordRefused, typeOf } from '../errors.js';
import { partitionOf } from './partitioner.js';
import { PartitionQueue } from './partition-queue.js';
import { produceTo } from '../client/kafkajs/produce.js';
import { type OutgoingRecord, sizeOf } from '../record-batch/write.js';

/** Half of what a broker takes by default, so that a topic made by someone else takes it too. */
const REQUEST_BYTES = 512 * 1024;
/** After a failure, calls fail at once for this long, so that thousands of waiting records don't each reconnect. */
const REST_MS = 200;
const REFUSALS = ['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE', 'INVALID_RECORD'];

/**
 * Writes to one topic, over connections of its own: kafkajs fails every call of a client once one of its topics is
 * gone, and a broker answers a connection's requests one at a time.
 */
export class TopicWriter {
  private readonly link: Link<Brokers>;
  private failure?: { error: unknown; until: number };
  private keyless = 0;

  constructor(
    cluster: Cluster,
    private readonly topic: string,
  ) {
    this.link = cluster.link((client) => client.brokers());
  }

  /**
   * One try, and one call at a time. Resolves once every replica in sync has the records, with a refusal in the place
   * of each that the topic does not take even on its own.
   */
  async write(records: OutgoingRecord[]): Promise<(RecordRefused | undefined)[]> {
    if (this.failure && Date.now() < this.failure.until) throw this.failure.error;
    try {
      const refusals = new Map<OutgoingRecord, RecordRefused>();
      for (const part of parts(records)) await this.link.use((brokers) => this.writePart(brokers, part, refusals));
      return records.map((record) => refusals.get(record));
    } catch (error) {
      this.failure = { error, until: Date.now() + REST_MS };
      throw error;
    }
  }

  private async writePart(
    brokers: Brokers,
    records: OutgoingRecord[],
    refusals: Map<OutgoingRecord, RecordRefused>,
  ): Promise<void> {
    const partitions = await inTime(this.partitions(brokers));
    const queues = partitions.map(() => new PartitionQueue(refusals));
    for (const record of records) {
      queues[record.key ? partitionOf(record.key, queues.length) : this.keyless++ % queues.length]!.add(record);
    }
    while (queues.some((queue) => !queue.isEmpty)) await inTime(this.sendNextBatches(brokers, partitions, queues));
  }

  private async partitions(brokers: Brokers): Promise<PartitionMetadata[]> {
    const { topic } = this;
    if (brokers.getNodeIds().length === 0) await brokers.addTargetTopic(topic);
    await brokers.refreshMetadataIfNecessary();
    const partitions = brokers.findTopicPartitionMetadata(topic);
    if (partitions.length === 0) throw new Error(`${topic} has no partitions yet`);
    return partitions;
  }

  /** One request to each leader, with the next batch of each of its partitions. */
  private async sendNextBatches(
    brokers: Brokers,
    partitions: PartitionMetadata[],
    queues: PartitionQueue[],
  ): Promise<void> {
    const byLeader = new Map<number, Map<number, Buffer>>();
    for (const { partitionId, leader } of partitions) {
      const queue = queues[partitionId]!;
      if (queue.isEmpty) continue;
      byLeader.set(leader, (byLeader.get(leader) ?? new Map()).set(partitionId, queue.nextBatch(Date.now())));
    }
    const requests = Array.from(byLeader, async ([leader, batches]) => {
      const errors = await produceTo(await brokers.findBroker({ nodeId: String(leader) }), this.topic, batches);
      for (const partition of batches.keys()) queues[partition]!.settle(this.asRefusal(errors.get(partition)));
    });
    await Promise.all(requests);
  }

  /** Any other error is thrown, since it says nothing about the records. */
  private asRefusal(error: Error | undefined): RecordRefused | undefined {
    if (!error) return undefined;
    if (!REFUSALS.includes(typeOf(error) ?? '')) throw error;
    return new RecordRefused(`${this.topic} refuses the record: ${explain(error)}`);
  }
}

function* parts(records: OutgoingRecord[]): Generator<OutgoingRecord[]> {
  let part: OutgoingRecord[] = [];
  let bytes = 0;
  for (const record of records) {
    const size = sizeOf(record, part.length);
    if (part.length > 0 && bytes + size > REQUEST_BYTES) {
      yield part;
      [part, bytes] = [[], 0];
    }
    part.push(record);
    bytes += size;
  }
  if (part.length > 0) yield part;
}
