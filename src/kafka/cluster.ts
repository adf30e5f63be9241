import type { Admin } from 'kafkajs';
import type { Logger } from 'pino';
import type { Settings } from '../config/settings.js';
import { systemClock } from '../runtime/clock.js';
import { WaitLogger } from '../runtime/wait-logger.js';
import { retryForever } from '../runtime/retry-forever.js';
import { repeat } from '../runtime/repeat.js';
import { withTimeout } from '../runtime/with-timeout.js';
import { Registry } from './schema-registry/registry.js';
import { type Brokers, Client } from './client/client.js';
import { Link } from './client/link.js';
import { createTopics } from './create-topics.js';
import { explain, isMissingTopic } from './errors.js';
import { edgeOffsets, readLag } from './offsets.js';
import { StallTracker } from './stall-tracker.js';
import { type PlannedTopic, shortName, type TopicPlan, topicPlan } from './topic-plan.js';

const CHECK_EVERY_MS = 2000;
const OPENED_WITHIN_MS = 5000;
const LAG_TIMEOUT_MS = 4000;

/** The Kafka cluster: hands out clients, keeps the topics in being, and knows what is wrong. */
export class Cluster {
  readonly registry?: Registry;
  isClosed = false;
  private readonly plan: TopicPlan;
  private readonly names: string[];
  private readonly clients = new Set<Client>();
  private readonly watch = this.link((client) => client.brokers());
  /** Lag counts up to the high watermark, or the records behind a hanging transaction would not show. */
  private readonly offsets = this.link((client) => client.brokers({ readUncommitted: true }));
  private readonly stalls = new StallTracker<unknown>();
  private readonly complaints: WaitLogger;
  private readonly partitionCounts = new Map<string, number>();
  private missing: PlannedTopic[] = [];
  private isServed = false;
  private trouble?: string = 'not connected yet';
  private stopChecking?: () => void;

  constructor(
    readonly settings: Settings,
    readonly logger: Logger,
  ) {
    this.complaints = new WaitLogger(logger, explain);
    this.plan = topicPlan(settings);
    this.names = this.plan.topics.map(({ name }) => name);
    if (settings.schemaRegistryUrl) this.registry = new Registry(settings.schemaRegistryUrl);
  }

  /** Resolves once Kafka answers and has every topic. Rejects only after `close`. */
  async start(): Promise<void> {
    const check = (): Promise<void> => this.check();
    await retryForever(check, (error) => this.waitFor('Kafka', error));
    this.stopChecking = repeat(systemClock, CHECK_EVERY_MS, check, (error) => this.logWait('Kafka', error));
    if (this.isClosed) this.stopChecking();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.stopChecking?.();
    this.registry?.close();
    for (const client of this.clients) client.destroy();
  }

  /**
   * Why Kafka can't be used, as of the last two seconds, or else what has held up a write or an Avro record for some
   * seconds. Only a worker can have a problem of the second kind.
   */
  problem(): string | undefined {
    return this.trouble ?? this.stalls.problem(Date.now()) ?? this.registry?.problem();
  }

  has(topic: string): boolean {
    return !this.missing.some(({ name }) => name === topic);
  }

  /** As last seen, so a topic that has been deleted keeps its count. */
  partitions(topic: string): number {
    return this.partitionCounts.get(topic) ?? 0;
  }

  /** As the brokers see it, so it needs no consumer here. */
  async lag(): Promise<{ topic: string; lag: number }[]> {
    const groups = this.plan.groups.map(({ name, topics }) => ({ name, topics: topics.filter((t) => this.has(t)) }));
    const read = (brokers: Brokers): Promise<Map<string, number>> => readLag(brokers, groups);
    const lag = await withTimeout(LAG_TIMEOUT_MS, this.offsets.use(read));
    return [...lag].map(([topic, lag]) => ({ topic: shortName(this.settings, topic), lag }));
  }

  /** The offset that each partition's next record will get, by partition. */
  ends(topic: string): Promise<number[]> {
    return this.offsets.use(async (brokers) => {
      await brokers.addMultipleTargetTopics([topic]);
      await brokers.refreshMetadata();
      const partitions = (await edgeOffsets(brokers, [topic], false)).flatMap((each) => each.partitions);
      return partitions.sort((a, b) => a.partition - b.partition).map(({ offset }) => Number(offset));
    });
  }

  /** A client that ends with the cluster, if not before. */
  client(): Client {
    if (this.isClosed) throw new Error('the connection to Kafka is closed');
    const client: Client = new Client(this.settings, () => this.clients.delete(client));
    this.clients.add(client);
    return client;
  }

  link<T extends { connect(): Promise<void> }>(open: (client: Client) => T): Link<T> {
    return new Link(() => this.client(), open);
  }

  /** Repeats a task that delivery depends on until it succeeds, and shows in `problem` while it does not. */
  async retryUntilDone<T>(what: string, task: () => Promise<T>): Promise<T> {
    try {
      return await retryForever(task, (error) => {
        this.stalls.failed(task, `waiting for ${what}: ${explain(error)}`, Date.now());
        this.waitFor(what, error);
      });
    } finally {
      this.stalls.ended(task);
    }
  }

  /** For `persist`: says what is being waited for, and ends the wait once the cluster is closed. */
  waitFor(what: string, error: unknown): void {
    if (this.isClosed) throw error;
    this.logWait(what, error);
  }

  logWait(what: string, error: unknown): void {
    // While the cluster as a whole is in trouble, its own line speaks for all who wait for it.
    if (this.trouble !== undefined && what !== 'Kafka') return;
    if (!this.isClosed) this.complaints.waitingFor(what, error);
  }

  private async check(): Promise<void> {
    try {
      await this.countPartitions().catch(async (error) => {
        if (!isMissingTopic(error)) throw error;
        await this.createMissing();
        this.isServed = false;
      });
      if (!this.isServed) await this.awaitLeaders();
      this.isServed = true;
      this.missing = [];
      this.trouble = undefined;
    } catch (error) {
      this.trouble = explain(error);
      throw error;
    }
  }

  private countPartitions(): Promise<void> {
    return this.watch.use(async (brokers) => {
      await brokers.addMultipleTargetTopics(this.names);
      await brokers.refreshMetadata();
      for (const name of this.names) this.partitionCounts.set(name, brokers.findTopicPartitionMetadata(name).length);
    });
  }

  /** A new topic takes a moment to reach every broker, and is listed before its leaders have opened it. */
  private async awaitLeaders(): Promise<void> {
    const deadline = Date.now() + OPENED_WITHIN_MS;
    const ask = async (): Promise<void> => {
      await this.countPartitions();
      await this.watch.use((brokers) => edgeOffsets(brokers, this.names, true));
    };
    await retryForever(ask, (error) => {
      if (this.isClosed || Date.now() > deadline) throw error;
    });
  }

  private async createMissing(): Promise<void> {
    const link = this.link((client) => client.kafka.admin());
    const create = async (admin: Admin): Promise<void> => {
      const present = new Set(await admin.listTopics());
      this.missing = this.plan.topics.filter(({ name }) => !present.has(name));
      if (this.missing.length === 0 || !(await createTopics(admin, this.missing, this.settings))) return;
      this.logger.info({ topics: this.missing.map(({ name }) => name) }, 'created topics');
    };
    await link.use(create).finally(() => link.close());
  }
}
