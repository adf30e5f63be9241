import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../cluster.js';
import type { Feed } from '../fetch/feed.js';
import { Fetcher, type FetcherOptions } from '../fetch/fetcher.js';
import { fullName, type GroupName, GROUPS, shortName } from '../topic-plan.js';
import type { Intake, PartitionFeed } from '../intake/intake.js';
import { Membership } from './membership.js';
import { Backfill, CommandScan, Partition } from '../intake/partition.js';

/**
 * How long a shutdown waits for records to finish. A slow attempt releases its record after 2 s, so only an outage, or
 * a command that waits for a running attempt, takes this long.
 */
const FINISH_TIMEOUT_MS = 10_000;
/**
 * Tickets are read well before they are due, so their fetches can be delayed the most. On the topics that carry
 * commands, each fetch response advances the partition's watermark, so even an idle partition is fetched often.
 */
const FETCH_TIMING: Record<GroupName, Pick<FetcherOptions<Feed>, 'delayMs' | 'isUrgent' | 'idleWaitMs'>> = {
  command: { delayMs: 0, idleWaitMs: 300 },
  requested: { delayMs: 10, isUrgent: true, idleWaitMs: 300 },
  retry: { delayMs: 25 },
};
/** Higher than usual, because a backfill can hold its records for long and must not keep the others from fetching. */
const MAX_BACKFILL_BYTES = 64 * 2 ** 20;

/** One consumer group: its membership, the fetching of its partitions, and the intake of their records. */
export class Group {
  private readonly intake: Intake;
  private readonly membership: Membership<Partition>;
  /** One for each kind of feed. Each has connections of its own, so that none waits for another's fetch. */
  private readonly fetchers: Record<'partitions' | 'backfills' | 'scans', Fetcher<PartitionFeed>>;

  constructor(
    private readonly cluster: Cluster,
    private readonly name: GroupName,
    newIntake: (stopped: (feed: Feed) => void) => Intake,
    onLost: (topic: string, count: number) => void,
  ) {
    const full = (each: string): string => fullName(cluster.settings, each);
    const fetcher = (
      options: Partial<FetcherOptions<PartitionFeed>> & Pick<FetcherOptions<PartitionFeed>, 'feeds'>,
    ): Fetcher<PartitionFeed> =>
      new Fetcher(cluster, {
        onRecords: (feed) => this.intake.offer(feed),
        onPersistentFailure: (error) => cluster.logWait(`the records of ${full(name)}`, error),
        onLost: ({ topic }, count) => onLost(shortName(cluster.settings, topic), count),
        ...options,
      });
    this.fetchers = {
      partitions: fetcher({ feeds: () => this.partitions, ...FETCH_TIMING[name] }),
      backfills: fetcher({
        feeds: () => this.partitions.flatMap((partition) => partition.activeBackfills()),
        maxBufferedBytes: MAX_BACKFILL_BYTES,
      }),
      scans: fetcher({
        feeds: () => (name === 'retry' ? [] : this.partitions.flatMap((it) => it.scanIfStuck(Date.now()) ?? [])),
        onLost: undefined,
        idleWaitMs: 0,
        isolation: 'read_uncommitted',
      }),
    };
    this.intake = newIntake((feed) => this.wakeFetcherOf(feed));
    this.membership = new Membership(cluster, {
      name: full(name),
      topics: GROUPS[name].map(full),
      hasTopic: (topic) => cluster.hasTopic(topic),
      partitionCount: (topic) => cluster.partitionCount(topic),
      open: (_, commits) =>
        commits.map(
          ({ topic, partition, offset }) =>
            new Partition(topic, shortName(cluster.settings, topic), partition, offset < 0 ? undefined : offset),
        ),
      onAssigned: () => this.fetchers.partitions.wake(),
    });
  }

  get partitions(): Partition[] {
    return this.membership.partitions;
  }

  /** Resolves after `stop`. */
  async run(): Promise<void> {
    await Promise.all([this.membership.run(), ...Object.values(this.fetchers).map((fetcher) => fetcher.run())]);
  }

  /** Starts a scan for commands in any partition whose watermark is stuck. */
  scanIfStuck(): void {
    this.fetchers.scans.wake();
  }

  problem(): string | undefined {
    const problem = this.membership.problem() ?? this.fetchers.partitions.failures.persistentReason();
    return problem && `${fullName(this.cluster.settings, this.name)}: ${problem}`;
  }

  /** Stops fetching, waits for the records in progress, commits and leaves the group. */
  async stop(): Promise<void> {
    for (const fetcher of Object.values(this.fetchers)) fetcher.close();
    const deadline = Date.now() + FINISH_TIMEOUT_MS;
    while (this.intake.running > 0 && Date.now() < deadline) await sleep(20);
    await this.membership.leave();
  }

  private wakeFetcherOf(feed: Feed): void {
    const { partitions, backfills, scans } = this.fetchers;
    if (feed instanceof CommandScan) return scans.wake();
    if (feed instanceof Backfill) return backfills.wake();
    partitions.wake();
    if ((feed as Partition).activeBackfills().length > 0) backfills.wake();
  }
}
