import type { Logger } from 'pino';
import type { Settings } from '../config/settings.js';
import { systemClock } from '../runtime/clock.js';
import { repeat } from '../runtime/repeat.js';
import { retryForever } from '../runtime/retry-forever.js';
import { WaitLogger } from '../runtime/wait-logger.js';
import { withTimeout } from '../runtime/with-timeout.js';
import type { KafkaClient, PartitionMetadata } from './client/client.js';
import { createClient } from './client/create-client.js';
import { createTopics } from './create-topics.js';
import { explain, isMissingTopic } from './errors.js';
import { HIGH_WATERMARK, listOffsets, listPartitions, LOG_START, readLag } from './offsets.js';
import { ReconnectingClient } from './reconnecting-client.js';
import { Registry } from './schema-registry/registry.js';
import { StallTracker } from './stall-tracker.js';
import { type PlannedTopic, shortName, type TopicPlan, topicPlan } from './topic-plan.js';

const CHECK_EVERY_MS = 2000;
const LEADERS_TIMEOUT_MS = 5000;
const LAG_TIMEOUT_MS = 4000;

/**
 * This process's view of the Kafka cluster. It hands out clients, checks every two seconds that the brokers answer,
 * creates the topics that are missing, and reports why Kafka can't be used.
 */
export class Cluster {
  readonly registry?: Registry;
  isClosed = false;
  private readonly plan: TopicPlan;
  private readonly topicNames: string[];
  private readonly openClients = new Set<KafkaClient>();
  private readonly healthClient = this.newClient();
  private readonly offsetsClient = this.newClient();
  private readonly stalls = new StallTracker<unknown>();
  private readonly waitLogger: WaitLogger;
  private readonly partitionCounts = new Map<string, number>();
  private missingTopics: PlannedTopic[] = [];
  private areLeadersReady = false;
  private hasTriedOptionalTopics = false;
  /** Why the latest check failed, if it did. */
  private checkFailure?: string = 'not connected yet';
  private stopChecking?: () => void;

  constructor(
    readonly settings: Settings,
    readonly logger: Logger,
  ) {
    this.waitLogger = new WaitLogger(logger, explain);
    this.plan = topicPlan(settings);
    this.topicNames = this.plan.topics.filter(({ optional }) => !optional).map(({ name }) => name);
    if (settings.schemaRegistryUrl) this.registry = new Registry(settings);
  }

  /** Resolves once Kafka answers and has every topic that is not optional. Rejects only after `close`. */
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
    for (const client of this.openClients) client.close();
  }

  /**
   * Why the latest check of the cluster failed. If it passed: why a write, or the look-up of a record's schema, has
   * been failing for some seconds, which happens only on a worker.
   */
  problem(): string | undefined {
    return this.checkFailure ?? this.stalls.problem(Date.now()) ?? this.registry?.problem();
  }

  /** False only for one of callbackd's own topics that has been found missing. */
  hasTopic(topic: string): boolean {
    return !this.missingTopics.some(({ name }) => name === topic);
  }

  /** The count at the last check that found the topic, so a topic that has been deleted keeps its count. */
  partitionCount(topic: string): number {
    return this.partitionCounts.get(topic) ?? 0;
  }

  /** Each consumed topic's lag. It comes from the brokers, so this process need not run a consumer. */
  async lag(): Promise<{ topic: string; lag: number }[]> {
    const groups = this.plan.groups.map(({ name, topics }) => ({
      name,
      topics: topics.filter((topic) => this.hasTopic(topic)),
    }));
    const reading = this.offsetsClient.use((client) => readLag(client, groups));
    const lag = await withTimeout(LAG_TIMEOUT_MS, reading);
    return [...lag].map(([topic, lag]) => ({ topic: shortName(this.settings, topic), lag }));
  }

  /** The offset that each partition's next record will get, indexed by partition. */
  ends(topic: string): Promise<number[]> {
    return this.offsetsClient.use(async (client) => {
      const ends = await listOffsets(client, await listPartitions(client, [topic]), HIGH_WATERMARK);
      return ends.sort((a, b) => a.partition - b.partition).map(({ offset }) => offset);
    });
  }

  /** A client with connections of its own, which `close` ends for good. */
  newClient(): ReconnectingClient {
    return new ReconnectingClient(
      () => {
        if (this.isClosed) throw new Error('the connection to Kafka is closed');
        const client = createClient(this.settings);
        this.openClients.add(client);
        return client;
      },
      (client) => {
        client.close();
        this.openClients.delete(client);
      },
    );
  }

  /** Retries a task that delivery depends on until it succeeds. While it keeps failing, `problem` says why. */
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

  /** An error handler for `retryForever`. It logs what is being waited for, or throws once the cluster is closed. */
  waitFor(what: string, error: unknown): void {
    if (this.isClosed) throw error;
    this.logWait(what, error);
  }

  logWait(what: string, error: unknown): void {
    // While the whole cluster is unavailable, one line about that is enough.
    if (this.checkFailure !== undefined && what !== 'Kafka') return;
    if (!this.isClosed) this.waitLogger.waitingFor(what, error);
  }

  /** Creates the optional topics that are missing. If it can't, it only logs why. */
  async createOptionalTopics(): Promise<void> {
    await this.createMissingTopics(true).catch((error: unknown) => {
      if (this.isClosed) return;
      this.logger.warn(
        { error: explain(error) },
        'an optional topic is missing; delivery goes on, and its events wait',
      );
    });
  }

  private async check(): Promise<void> {
    try {
      await this.refreshPartitions().catch(async (error) => {
        if (!isMissingTopic(error)) throw error;
        await this.createMissingTopics(false);
        this.areLeadersReady = false;
      });
      if (!this.hasTriedOptionalTopics) await this.createOptionalTopics();
      this.hasTriedOptionalTopics = true;
      if (!this.areLeadersReady) await this.awaitLeaders();
      this.areLeadersReady = true;
      this.missingTopics = [];
      this.checkFailure = undefined;
    } catch (error) {
      this.checkFailure = explain(error);
      throw error;
    }
  }

  private async refreshPartitions(): Promise<PartitionMetadata[]> {
    const { topics } = await this.healthClient.use((client) => client.metadata(this.topicNames));
    for (const [topic, partitions] of topics) this.partitionCounts.set(topic, partitions.length);
    return [...topics.values()].flat();
  }

  /** A new topic takes a moment to reach every broker, and is in the metadata before its leaders can serve it. */
  private async awaitLeaders(): Promise<void> {
    const deadline = Date.now() + LEADERS_TIMEOUT_MS;
    const askLeaders = async (): Promise<void> => {
      const partitions = await this.refreshPartitions();
      await this.healthClient.use((client) => listOffsets(client, partitions, LOG_START));
    };
    await retryForever(askLeaders, (error) => {
      if (this.isClosed || Date.now() > deadline) throw error;
    });
  }

  private async createMissingTopics(areOptional: boolean): Promise<void> {
    const create = async (client: KafkaClient): Promise<void> => {
      const { topics } = await client.metadata('all');
      const missing = this.plan.topics.filter(
        ({ name, optional = false }) => optional === areOptional && !topics.has(name),
      );
      if (!areOptional) this.missingTopics = missing;
      if (missing.length === 0 || !(await createTopics(client, missing, this.settings))) return;
      this.logger.info({ topics: missing.map(({ name }) => name) }, 'created topics');
    };
    const adminClient = this.newClient();
    await adminClient.use(create).finally(() => adminClient.disconnect());
  }
}
