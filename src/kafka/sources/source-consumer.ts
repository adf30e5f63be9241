import { setTimeout as sleep } from 'node:timers/promises';
import { type Checkpoint, type Checkpoints, startOf } from '../../contract/sources/checkpoint.js';
import type { Source, SourceStatus } from '../../contract/sources/source.js';
import { MINUTE } from '../../domain/text/duration.js';
import { FailureStreak } from '../../runtime/failure-streak.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import type { BrokerId, KafkaClient, PartitionMetadata, PartitionOffset } from '../client/client.js';
import type { Cluster } from '../cluster.js';
import { explain, isMissingTopic } from '../errors.js';
import { Fetcher } from '../fetch/fetcher.js';
import { Membership } from '../groups/membership.js';
import { listPartitions } from '../offsets.js';
import type { ReconnectingClient } from '../reconnecting-client.js';
import { sourceGroup } from '../topic-plan.js';
import { Relay, type RelayPorts } from './relay.js';
import { SourcePartition } from './source-partition.js';
import { CheckpointKeeper, offsetsAt } from './start-offsets.js';
import { unreadableTopic } from './unreadable-topic.js';

const CHECK_EVERY_MS = 2000;
const CHECKPOINT_EVERY_MS = MINUTE;
/** How long a shutdown waits for the records in progress. Only an outage takes this long. */
const FINISH_TIMEOUT_MS = 10_000;
/** A short delay between fetches makes the requests of a steady trickle go out in batches. */
const FETCH_DELAY_MS = 10;

export interface SourcePorts extends RelayPorts {
  checkpoints: Checkpoints;
  /** Kafka has deleted records before they were read. */
  lost(source: Source, records: number): void;
  /** Something has gone wrong that only a bug explains. The records concerned stay uncommitted. */
  failed(error: unknown): void;
}

/**
 * Reads one source in its own consumer group, on connections of its own, so that a fault of its topic holds up nothing
 * else. It only ever reads the topic.
 */
export class SourceConsumer {
  private readonly client: ReconnectingClient;
  private readonly membership: Membership<SourcePartition>;
  private readonly fetcher: Fetcher<SourcePartition>;
  private readonly relay: Relay;
  private readonly keeper: CheckpointKeeper;
  private readonly checkFailures: FailureStreak;
  private readonly stopping = new AbortController();
  /** Zero until the topic has been seen. A topic that has been deleted keeps its count. */
  private partitionCount = 0;
  /** Why the topic can't be seen, if it can't. */
  private topicProblem?: string;
  private isStartSaved = false;
  private checkpointDueAt = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly source: Source,
    private readonly ports: SourcePorts,
  ) {
    const name = sourceGroup(cluster.settings, source.name);
    this.client = cluster.newClient();
    this.keeper = new CheckpointKeeper(source, name, ports.checkpoints);
    this.checkFailures = new FailureStreak(explain, this.logWait);
    this.relay = new Relay(cluster, source, ports, { needsFetch: () => this.fetcher.wake(), failed: this.onCrash });
    this.fetcher = new Fetcher(cluster, {
      feeds: () => this.membership.partitions,
      onRecords: (partition) => this.relay.offer(partition),
      onPersistentFailure: (error) => this.topicProblem ?? this.logWait(error),
      onLost: (_, records) => ports.lost(source, records),
      offsetInNewLog: (client, leader, partition) => this.offsetInNewLog(client, leader, partition),
      delayMs: FETCH_DELAY_MS,
    });
    this.membership = new Membership(cluster, {
      name,
      topics: [source.topic],
      hasTopic: () => this.topicProblem === undefined,
      partitionCount: () => this.partitionCount,
      open: (client, commits) => this.open(client, commits),
      onAssigned: () => this.fetcher.wake(),
    });
  }

  start(): void {
    this.checkLoop().catch(this.onCrash);
    this.fetcher.run().catch(this.onCrash);
  }

  /** Stops reading, lets the records in progress finish, commits and leaves the group. */
  async stop(): Promise<void> {
    this.stopping.abort();
    this.client.disconnect();
    this.fetcher.close();
    await withTimeout(FINISH_TIMEOUT_MS, this.relay.stop()).catch(() => undefined);
    await this.membership.leave();
  }

  /**
   * Whether a restart from now on would skip nothing: the start is committed or, if the source can't be read, its
   * checkpoint is saved.
   */
  hasStarted(): boolean {
    const { membership } = this;
    return (this.isStartSaved ||=
      membership.isMember && membership.partitions.every(({ committed }) => committed !== undefined));
  }

  status(): SourceStatus {
    const { name, topic } = this.source;
    const now = Date.now();
    const waitingSince = Math.min(now, ...this.membership.partitions.map((partition) => partition.waitingSince()));
    return { name, topic, overdueSeconds: (now - waitingSince) / 1000, problem: this.problem() };
  }

  private problem(): string | undefined {
    const streaks = [this.checkFailures, this.membership.failures, this.fetcher.failures];
    return this.topicProblem ?? streaks.map((failures) => failures.persistentReason()).find(Boolean);
  }

  private async checkLoop(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      await this.checkTopic();
      if (!signal.aborted && !this.hasStarted() && this.problem()) {
        await this.begin({ since: Date.now() });
        this.isStartSaved = true;
      }
      await sleep(CHECK_EVERY_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  private async checkTopic(): Promise<void> {
    try {
      await this.client.use(async (client) => {
        const partitions = await listPartitions(client, [this.source.topic]);
        this.sawPartitions(partitions.length);
        if (Date.now() < this.checkpointDueAt || !this.membership.partitions.some((it) => it.partition === 0)) return;
        this.checkpointDueAt = Date.now() + CHECKPOINT_EVERY_MS;
        await this.keeper.update(client, partitions, Date.now());
      });
      this.checkFailures.clear();
    } catch (error) {
      if (this.stopping.signal.aborted) return;
      if (!isMissingTopic(error)) return this.checkFailures.record(error);
      this.topicProblem = unreadableTopic(this.source.topic, error);
      this.logWait(new Error(this.topicProblem));
    }
  }

  private sawPartitions(count: number): void {
    const isFirstSight = this.partitionCount === 0 && count > 0;
    this.partitionCount = count || this.partitionCount;
    this.topicProblem = undefined;
    if (isFirstSight) this.membership.run().catch(this.onCrash);
  }

  private async open(client: KafkaClient, assigned: PartitionOffset[]): Promise<SourcePartition[]> {
    const { source, ports } = this;
    if (assigned.length === 0 && this.isStartSaved) return [];
    // While a change of the source's topic is rolled out, the group's leader may assign the other topic's partitions.
    const commits = assigned.filter(({ topic }) => topic === source.topic);
    const since = Date.now();
    const checkpoint = await ports.checkpoints.load(source);
    const starts = new Map(commits.map(({ partition, offset }) => [partition, offset]));
    const unstarted = commits.some(({ offset }) => offset < 0)
      ? (await listPartitions(client, [source.topic])).filter(({ partition }) => starts.get(partition)! < 0)
      : [];
    const startIn = ({ partition }: PartitionMetadata): Source['from'] => startOf(source, checkpoint, partition);
    for (const start of new Set(unstarted.map(startIn))) {
      const partitions = unstarted.filter((each) => startIn(each) === start);
      for (const { partition, offset } of await offsetsAt(client, partitions, start)) starts.set(partition, offset);
    }
    if (!checkpoint) {
      await this.begin({ since, partitions: this.partitionCount });
      // Another worker that has begun first may have been ready before the ends were read here, so its time counts.
      const first = await ports.checkpoints.load(source);
      if (first && first.since !== since) return this.open(client, assigned);
    }

    return commits.map(({ topic, partition, offset }) => {
      const opened = new SourcePartition(topic, partition, Math.max(0, starts.get(partition)!), Date.now());
      if (offset >= 0) opened.committed = offset;
      return opened;
    });
  }

  /** `earliest` and a time mean the same whenever they are looked up, but `latest` has to be pinned to now. */
  private async begin(checkpoint: Checkpoint): Promise<void> {
    if (this.source.from === 'latest') await this.ports.checkpoints.begin(this.source, checkpoint);
  }

  /** A log that was cut short or restored from a copy still has old events, which must not be sent. */
  private async offsetInNewLog(
    client: KafkaClient,
    leader: BrokerId,
    { topic, partition }: SourcePartition,
  ): Promise<number> {
    const start = startOf(this.source, await this.ports.checkpoints.load(this.source), partition);
    const led = { topic, partition, leader, replicas: [], inSyncReplicas: [] };
    return (await offsetsAt(client, [led], start === 'latest' ? 'earliest' : start))[0]!.offset;
  }

  private readonly logWait = (error: unknown): void => this.cluster.logWait(`the source ${this.source.name}`, error);

  private readonly onCrash = (error: unknown): void => {
    if (!this.stopping.signal.aborted) this.ports.failed(error);
  };
}
