import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs, { type Admin, type KafkaJSError, type Producer as KafkaProducer, type Transaction } from 'kafkajs';
import { TIERS, tierTopic } from '../../src/domain/scheduling/tiers.js';
import '../../src/kafka/client/kafkajs/patches.js';
import { retryForever } from '../../src/runtime/retry-forever.js';
import type { Flow } from './flow.js';
import { waitFor, STALLED_AFTER_MS } from './wait.js';

const BYTES_PER_SEND = 2 ** 20;
const RECORDS_PER_SEND = 500;

interface Message {
  key: string;
  value: string;
  headers?: Record<string, string>;
}

/** Another topic than `requested`, and the records that stand for a request there. */
export interface Route {
  topic: string;
  messagesOf(request: Message): Message[];
}

const DIRECT: Route = { topic: 'requested', messagesOf: (request) => [request] };

/** Plays the domain service: it writes requests, and watches how far callbackd's topics have grown. */
export class Producer {
  private readonly admin: Admin;
  private readonly plain: KafkaProducer;
  private readonly transactional: KafkaProducer;

  constructor(
    brokers: string[],
    private readonly prefix: string,
  ) {
    const kafka = new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING, connectionTimeout: 10_000 });
    const createPartitioner = kafkajs.Partitioners.DefaultPartitioner;
    this.admin = kafka.admin();
    this.plain = kafka.producer({ createPartitioner });
    this.transactional = kafka.producer({
      createPartitioner,
      transactionalId: prefix,
      transactionTimeout: 600_000,
      maxInFlightRequests: 1,
      idempotent: true,
    });
  }

  async connect(): Promise<void> {
    await Promise.all([this.admin.connect(), this.plain.connect(), this.transactional.connect()]);
  }

  /** For a sender that does not create its topics. */
  async createTopics(partitions: Record<string, number>): Promise<void> {
    const topics = Object.entries(partitions).map(([name, numPartitions]) => ({
      topic: this.topicName(name),
      numPartitions,
    }));
    await this.admin.createTopics({ topics, waitForLeaders: false });
    for (const name of Object.keys(partitions)) await this.written(name);
  }

  /** Writes a flow as fast as it can. */
  writeAll(flow: Flow): Promise<void> {
    return this.write(flow, this.plain);
  }

  /** Writes records that belong to no flow, such as commands. Each is keyed by its id. */
  async send(records: { id: string }[]): Promise<void> {
    for (let from = 0; from < records.length; from += RECORDS_PER_SEND) {
      const some = records.slice(from, from + RECORDS_PER_SEND);
      const messages = some.map((record) => ({ key: record.id, value: JSON.stringify(record) }));
      await this.plain.send({ topic: this.topicName('requested'), messages });
    }
  }

  /** Creates a topic as its owner would, and returns its whole name. */
  async createTopic(name: string): Promise<string> {
    const topic = this.topicName(name);
    const configEntries = [{ name: 'max.message.bytes', value: String(2 * BYTES_PER_SEND) }];
    await this.admin.createTopics({ topics: [{ topic, numPartitions: 6, configEntries }], waitForLeaders: false });
    return topic;
  }

  /** How many tickets the service has written to all the tiers. */
  async tickets(): Promise<number> {
    const counts = await Promise.all(TIERS.map((tier) => this.written(tierTopic(tier))));
    return counts.reduce((sum, count) => sum + count);
  }

  /**
   * Writes a flow in one transaction, so that a running service finds all of it at once, with no producer using the
   * CPU.
   */
  async writeBacklog(flow: Flow, route?: Route): Promise<void> {
    const transaction = await this.transactional.transaction();
    await this.write(flow, transaction, route);
    await transaction.commit();
  }

  /** Writes a flow at a steady rate, without waiting for earlier sends to finish. Returns how many records it wrote. */
  async writeAtRate(
    flow: Flow,
    perSecond: number,
    everyMs = 1000 / perSecond,
    isOver = (): boolean => false,
  ): Promise<number> {
    const sends: Promise<unknown>[] = [];
    let sent = 0;
    for (const start = Date.now(); sent < flow.count && !isOver(); await sleep(everyMs)) {
      const due = Math.min(flow.count, 1 + Math.floor(((Date.now() - start) * perSecond) / 1000));
      if (due > sent)
        sends.push(this.plain.send({ topic: this.topicName('requested'), messages: flow.records(sent, due) }));
      sent = due;
    }
    await Promise.all(sends);
    return sent;
  }

  /** How many records the service has written to a topic. */
  async written(name: string): Promise<number> {
    const partitions = await retryForever(
      () => this.admin.fetchTopicOffsets(this.topicName(name)),
      (error) => {
        // A topic that was just made may have no leader yet.
        if (!(error as KafkaJSError).retriable) throw error;
      },
    );
    return partitions.reduce((sum, { high }) => sum + Number(high), 0);
  }

  /** Waits until a topic has `count` records or stops growing, and returns how many are missing. */
  async countMissing(name: string, count: number): Promise<number> {
    let written = await this.written(name);
    const grew = async (): Promise<boolean> => written < (written = await this.written(name));
    while (written < count && (await waitFor(grew, STALLED_AFTER_MS, 100))) await sleep(100);
    return Math.max(0, count - written);
  }

  /** Disconnects, and deletes the deployment's topics. */
  async close(): Promise<void> {
    await Promise.all([this.plain.disconnect(), this.transactional.disconnect()]);
    const topics = (await this.admin.listTopics()).filter((topic) => topic.startsWith(this.topicName('')));
    await this.admin.deleteTopics({ topics, timeout: 60_000 });
    await this.admin.disconnect();
  }

  private async write(flow: Flow, through: KafkaProducer | Transaction, route = DIRECT): Promise<void> {
    const step = Math.max(1, Math.floor(BYTES_PER_SEND / flow.bodyBytes));
    for (let from = 0; from < flow.count; from += step) {
      const messages = flow.records(from, Math.min(from + step, flow.count)).flatMap((it) => route.messagesOf(it));
      for (let at = 0; at < messages.length; at += step) {
        await through.send({ topic: this.topicName(route.topic), messages: messages.slice(at, at + step) });
      }
    }
  }

  private topicName(name: string): string {
    return `${this.prefix}.${name}`;
  }
}
