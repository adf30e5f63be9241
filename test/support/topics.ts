import { type Consumer, type IHeaders, Kafka, logLevel, type Message, Partitioners } from 'kafkajs';
import '../../src/kafka/client/mends.js';
import { uniqueName } from './servers.js';
import { until } from './until.js';

export interface Consumed {
  topic: string;
  partition: number;
  offset: number;
  timestamp: number;
  key: string | undefined;
  value: Buffer | null;
  headers: Record<string, string>;
}

/** A test's own view of the topics under one prefix, as a producer and a consumer outside the service have it. */
export class Topics {
  readonly kafka: Kafka;
  readonly admin;
  private readonly producer;
  private readonly consumers: Consumer[] = [];
  private closed = false;

  constructor(
    brokers: string[],
    readonly prefix: string,
  ) {
    this.kafka = new Kafka({ brokers, logLevel: logLevel.NOTHING, connectionTimeout: 10_000 });
    this.admin = this.kafka.admin();
    this.producer = this.kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  }

  /** `name` leaves out the prefix, as in `requested` or `retry.5s`. */
  async send(name: string, messages: Message[], options?: { compression?: number }) {
    await this.producer.connect();
    return this.producer.send({ topic: `${this.prefix}.${name}`, messages, ...options });
  }

  /** Hands over each record of the named topics from their beginning, once they exist. */
  async watch(names: string[], onRecord: (record: Consumed) => void) {
    const topics = names.map((name) => `${this.prefix}.${name}`);
    await until(async () => this.closed || (await this.exist(topics)), { everyMs: 250, timeoutMs: 240_000 });
    if (this.closed) return;
    const consumer = this.kafka.consumer({
      groupId: `${this.prefix}.watch.${uniqueName()}`,
      maxWaitTimeInMs: 500,
      sessionTimeout: 10_000,
      retry: { restartOnFailure: async () => !this.closed },
    });
    this.consumers.push(consumer);
    await consumer.subscribe({ topics, fromBeginning: true });
    const seen = new Map<string, number>();
    await consumer.run({
      eachBatch: async ({ batch: { topic, partition, messages } }) => {
        for (const { key, value, headers, timestamp, ...message } of messages) {
          // This consumer's own rebalance must not look like a record that was published twice.
          const offset = Number(message.offset);
          if (offset <= (seen.get(`${topic}/${partition}`) ?? -1)) continue;
          seen.set(`${topic}/${partition}`, offset);
          const place = { topic, partition, offset, timestamp: Number(timestamp) };
          onRecord({ ...place, key: key?.toString(), value, headers: asText(headers) });
        }
      },
    });
  }

  /** Disconnects, and deletes the prefix's topics and groups unless told to `keep` them. */
  async close({ keep = false } = {}) {
    this.closed = true;
    await Promise.all([this.producer, ...this.consumers].map((client) => client.disconnect()));
    if (!keep) {
      const ours = (name: string) => name.startsWith(this.prefix);
      await this.admin.connect();
      const groups = (await this.admin.listGroups()).groups.map(({ groupId }) => groupId).filter(ours);
      // A killed instance is still a member until its session ends, and a group with members cannot be deleted.
      if (groups.length > 0) await this.admin.deleteGroups(groups).catch(() => {});
      await this.admin.deleteTopics({ topics: (await this.admin.listTopics()).filter(ours), timeout: 30_000 });
    }
    await this.admin.disconnect();
  }

  private async exist(topics: string[]) {
    try {
      await this.admin.connect();
      const existing = await this.admin.listTopics();
      return topics.every((topic) => existing.includes(topic));
    } catch {
      return false;
    }
  }
}

function asText(headers: IHeaders = {}) {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)]));
}
