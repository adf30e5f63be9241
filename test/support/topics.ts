import { Kafka, logLevel, type Message, Partitioners, type Producer } from 'kafkajs';
import { pino } from 'pino';
import { loadSettings } from '../../src/config/settings.js';
import { Cluster } from '../../src/kafka/cluster.js';
import { Feed } from '../../src/kafka/fetch/feed.js';
import { Fetcher } from '../../src/kafka/fetch/fetcher.js';
import { listPartitions } from '../../src/kafka/offsets.js';
import type { FetchedRecord } from '../../src/kafka/record-batch/read.js';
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

/** Lets a test write, read and administer the topics under one prefix, as a program outside the service would. */
export class Topics {
  readonly kafka: Kafka;
  readonly admin;
  private readonly producer;
  private transactional?: Producer;
  private readonly cluster: Cluster;

  constructor(
    brokers: string[],
    readonly prefix: string,
  ) {
    this.kafka = new Kafka({ brokers, logLevel: logLevel.NOTHING, connectionTimeout: 10_000 });
    this.cluster = new Cluster(loadSettings({ CALLBACKD_KAFKA_BROKERS: brokers.join() }), pino({ enabled: false }));
    this.admin = this.kafka.admin();
    this.producer = this.kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  }

  /** `name` leaves out the prefix, as in `requested` or `retry.5s`. */
  async send(name: string, messages: Message[], options?: { compression?: number }) {
    await this.producer.connect();
    return this.producer.send({ topic: `${this.prefix}.${name}`, messages, ...options });
  }

  /** Begins a transaction. Its producer is disconnected by `close`. */
  async transaction() {
    const options = { transactionalId: this.prefix, maxInFlightRequests: 1, idempotent: true };
    this.transactional = this.kafka.producer({ ...options, createPartitioner: Partitioners.DefaultPartitioner });
    await this.transactional.connect();
    return this.transactional.transaction();
  }

  /** Makes each named topic with these settings, and the broker's defaults for the rest. */
  async create(configs: Record<string, Record<string, string>>, numPartitions = 6) {
    const topics = Object.entries(configs).map(([name, config]) => ({
      topic: `${this.prefix}.${name}`,
      numPartitions,
      configEntries: Object.entries(config).map(([name, value]) => ({ name, value })),
    }));
    await this.admin.createTopics({ topics, waitForLeaders: false, timeout: 30_000 });
  }

  /**
   * Calls back with each record of the named topics, from their beginning, once they exist. It uses the service's
   * fetcher, because kafkajs's consumer can die unnoticed on a new topic or a slow broker.
   */
  async watch(names: string[], onRecord: (record: Consumed) => void) {
    const topics = names.map((name) => `${this.prefix}.${name}`);
    const feeds = await until(() => (this.cluster.isClosed ? [] : this.feeds(topics)), {
      everyMs: 250,
      timeoutMs: 240_000,
    });
    const onRecords = (feed: Feed) => {
      const { topic, partition } = feed;
      for (let record = feed.peek(); record; feed.advance(), record = feed.peek()) {
        const { offset, timestamp, key, value, headers } = record;
        onRecord({ topic, partition, offset, timestamp, key: key?.toString(), value, headers: asText(headers) });
      }
    };
    void new Fetcher(this.cluster, { feeds: () => feeds, onRecords, onPersistentFailure() {} }).run();
  }

  /** Disconnects, and deletes the prefix's topics and groups unless told to `keep` them. */
  async close({ keep = false } = {}) {
    await Promise.all([this.producer.disconnect(), this.transactional?.disconnect(), this.cluster.close()]);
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

  /** Undefined while a topic is missing. */
  private async feeds(names: string[]) {
    const metadataClient = this.cluster.newClient();
    try {
      await this.admin.connect();
      const partitions = await metadataClient.use((client) => listPartitions(client, names));
      return partitions.map(({ topic, partition }) => new Feed(topic, partition));
    } catch {
      return undefined;
    } finally {
      metadataClient.disconnect();
    }
  }
}

/** The values of a repeated header are joined by commas. */
function asText(headers: FetchedRecord['headers']) {
  const valuesOf = (name: string) => headers.filter(([each]) => each === name).map(([, value]) => String(value));
  return Object.fromEntries(headers.map(([name]) => [name, valuesOf(name).join()]));
}
