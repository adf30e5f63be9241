import { type Brokers, inTime } from '../client/client.js';
import type { Link } from '../client/link.js';
import type { Cluster } from '../cluster.js';
import { explain, RecordRefused, typeOf } from '../errors.js';
import { partitionOf } from './partition-of.js';
import { produceTo } from './produce.js';
import { type Outgoing, sizeOf, writeBatch } from './record-batch.js';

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
   * of each that the topic will never take.
   */
  async write(records: Outgoing[]): Promise<(RecordRefused | undefined)[]> {
    if (this.failure && Date.now() < this.failure.until) throw this.failure.error;
    try {
      const refusals = [];
      for (const part of parts(records)) refusals.push(...(await this.sendOrHalve(part)));
      return refusals;
    } catch (error) {
      this.failure = { error, until: Date.now() + REST_MS };
      throw error;
    }
  }

  private async sendOrHalve(records: Outgoing[]): Promise<(RecordRefused | undefined)[]> {
    const refusal = await this.link.use((brokers) => inTime(this.send(brokers, records)));
    if (!refusal || records.length === 1) return records.map(() => refusal);
    const half = records.length >> 1;
    return [...(await this.sendOrHalve(records.slice(0, half))), ...(await this.sendOrHalve(records.slice(half)))];
  }

  private async send(brokers: Brokers, records: Outgoing[]): Promise<RecordRefused | undefined> {
    const { topic } = this;
    if (brokers.getNodeIds().length === 0) await brokers.addTargetTopic(topic);
    await brokers.refreshMetadataIfNecessary();
    const partitions = brokers.findTopicPartitionMetadata(topic);
    if (partitions.length === 0) throw new Error(`${topic} has no partitions yet`);

    const byPartition = this.share(records, partitions.length);
    const byLeader = new Map<number, Map<number, Buffer>>();
    for (const { partitionId, leader } of partitions) {
      const own = byPartition[partitionId]!;
      if (own.length === 0) continue;
      byLeader.set(leader, (byLeader.get(leader) ?? new Map()).set(partitionId, writeBatch(own, Date.now())));
    }
    const refusals = Array.from(byLeader, async ([leader, batches]) => {
      const broker = await brokers.findBroker({ nodeId: String(leader) });
      return produceTo(broker, topic, batches).then(() => undefined, this.asRefusal);
    });
    return (await Promise.all(refusals)).find(Boolean);
  }

  private share(records: Outgoing[], partitions: number): Outgoing[][] {
    const shares = Array.from({ length: partitions }, (): Outgoing[] => []);
    for (const record of records) {
      shares[record.key ? partitionOf(record.key, partitions) : this.keyless++ % partitions]!.push(record);
    }
    return shares;
  }

  private readonly asRefusal = (error: unknown): RecordRefused => {
    if (!REFUSALS.includes(typeOf(error) ?? '')) throw error;
    return new RecordRefused(`${this.topic} refuses the record: ${explain(error)}`);
  };
}

function* parts(records: Outgoing[]): Generator<Outgoing[]> {
  let part: Outgoing[] = [];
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
