import kafkajs, { type ICustomPartitioner, type Message, type Producer } from 'kafkajs';
import { REQUEST_TIMEOUT_MS } from '../client/client.js';
import type { Link } from '../client/link.js';
import type { Cluster } from '../cluster.js';
import { explain, RecordRefused, typeOf } from '../errors.js';
import { partitionOf } from './partition-of.js';

/** Half of what a broker takes by default, so that a topic made by someone else takes it too. */
const REQUEST_BYTES = 512 * 1024;
const RECORD_OVERHEAD_BYTES = 200;
const METADATA_MAX_AGE_MS = 30_000;
/** After a failure, calls fail at once for this long, so that thousands of waiting records don't each reconnect. */
const REST_MS = 200;
const REFUSALS = ['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE', 'INVALID_RECORD'];

/**
 * Writes to one topic, over connections of its own: kafkajs fails every send of a producer once one of its topics is
 * gone, and a broker answers a connection's requests one at a time.
 */
export class TopicWriter {
  private readonly link: Link<Producer>;
  /** The partitions that the send in progress has given records to. */
  private readonly chosen = new Set<number>();
  private failure?: { error: unknown; until: number };

  constructor(
    cluster: Cluster,
    readonly topic: string,
  ) {
    this.link = cluster.link((client) =>
      client.kafka.producer({
        // kafkajs can report success after dropping a message in its own retry.
        retry: { retries: 0 },
        allowAutoTopicCreation: false,
        metadataMaxAge: METADATA_MAX_AGE_MS,
        createPartitioner: this.partitioner,
      }),
    );
  }

  /**
   * One try, and one call at a time. Resolves once every replica in sync has the messages, with a refusal in the place
   * of each that the topic will never take.
   */
  async write(messages: Message[]): Promise<(RecordRefused | undefined)[]> {
    if (this.failure && Date.now() < this.failure.until) throw this.failure.error;
    try {
      const refusals = [];
      for (const part of parts(messages)) refusals.push(...(await this.sendOrHalve(part)));
      return refusals;
    } catch (error) {
      this.failure = { error, until: Date.now() + REST_MS };
      throw error;
    }
  }

  private async sendOrHalve(messages: Message[]): Promise<(RecordRefused | undefined)[]> {
    const refusal = await this.link.use((producer) => this.send(producer, messages));
    if (!refusal || messages.length === 1) return messages.map(() => refusal);
    const half = messages.length >> 1;
    return [...(await this.sendOrHalve(messages.slice(0, half))), ...(await this.sendOrHalve(messages.slice(half)))];
  }

  private async send(producer: Producer, messages: Message[]): Promise<RecordRefused | undefined> {
    this.chosen.clear();
    try {
      const acks = await producer.send({ topic: this.topic, messages, acks: -1, timeout: REQUEST_TIMEOUT_MS / 2 });
      for (const { partition } of acks) this.chosen.delete(partition);
    } catch (error) {
      if (!REFUSALS.includes(typeOf(error) ?? '')) throw error;
      return new RecordRefused(`${this.topic} refuses the record: ${explain(error)}`);
    }
    if (this.chosen.size > 0) throw new Error(`partition ${[...this.chosen].join(', ')} did not acknowledge`);
    return undefined;
  }

  private readonly partitioner: ICustomPartitioner = () => {
    const inTurn = kafkajs.Partitioners.DefaultPartitioner();
    return (asked) => {
      const { key } = asked.message;
      const partition = key == null ? inTurn(asked) : partitionOf(key, asked.partitionMetadata.length);
      this.chosen.add(partition);
      return partition;
    };
  };
}

function* parts(messages: Message[]): Generator<Message[]> {
  let part: Message[] = [];
  let bytes = 0;
  for (const message of messages) {
    const size = (message.value?.length ?? 0) + RECORD_OVERHEAD_BYTES;
    if (part.length > 0 && bytes + size > REQUEST_BYTES) {
      yield part;
      [part, bytes] = [[], 0];
    }
    part.push(message);
    bytes += size;
  }
  if (part.length > 0) yield part;
}
