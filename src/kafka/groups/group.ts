import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../cluster.js';
import type { Feed } from '../fetch/feed.js';
import { Fetcher, type FetcherOptions } from '../fetch/fetcher.js';
import { fullName, type GroupName, GROUPS, shortName } from '../topic-plan.js';
import type { Intake, PartitionFeed } from '../intake/intake.js';
import { Membership } from './membership.js';
import { Backfill, CommandScan, type Partition } from '../intake/partition.js';

/** A slow attempt lets its record finish after 2 s, so only an outage or a command behind a claim takes this long. */
const FINISH_WITHIN_MS = 10_000;
/**
 * A ticket is read well before its time, but a request is due already. Where commands can come, every answer to a fetch
 * renews the watermark, so even an idle partition is asked often.
 */
const PACING: Record<GroupName, Pick<FetcherOptions<Feed>, 'restMs' | 'idleWaitMs'>> = {
  command: { restMs: 0, idleWaitMs: 300 },
  requested: { restMs: 10, idleWaitMs: 300 },
  retry: { restMs: 25 },
};
/** Backfills can be held up for long, and must not keep each other from fetching. */
const MOST_BACKFILL_BYTES = 64 * 2 ** 20;

/** One consumer group: its membership, the fetching of its partitions, and the intake of their records. */
export class Group {
  private readonly intake: Intake;
  private readonly membership: Membership;
  /** Each has connections of its own, so that none waits for another's fetch. */
  private readonly readers: Record<'partitions' | 'backfills' | 'scans', Fetcher<PartitionFeed>>;

  constructor(
    private readonly cluster: Cluster,
    private readonly name: GroupName,
    newIntake: (stopped: (feed: Feed) => void) => Intake,
    onLost: (topic: string, count: number) => void,
  ) {
    const full = (each: string): string => fullName(cluster.settings, each);
    const reader = (
      reading: Partial<FetcherOptions<PartitionFeed>> & Pick<FetcherOptions<PartitionFeed>, 'feeds'>,
    ): Fetcher<PartitionFeed> =>
      new Fetcher(cluster, {
        onRecords: (feed) => this.intake.offer(feed),
        onTrouble: (error) => cluster.logWait(`the records of ${full(name)}`, error),
        onLost: ({ topic }, count) => onLost(shortName(cluster.settings, topic), count),
        ...reading,
      });
    this.readers = {
      partitions: reader({ feeds: () => this.partitions, ...PACING[name] }),
      backfills: reader({
        feeds: () => this.partitions.flatMap((partition) => partition.activeBackfills()),
        mostHeldBytes: MOST_BACKFILL_BYTES,
      }),
      scans: reader({
        feeds: () => (name === 'retry' ? [] : this.partitions.flatMap((it) => it.scanIfStuck(Date.now()) ?? [])),
        onLost: undefined,
        idleWaitMs: 0,
        readsUncommitted: true,
      }),
    };
    this.intake = newIntake((feed) => this.wakeFor(feed));
    const group = { name: full(name), topics: GROUPS[name].map(full) };
    this.membership = new Membership(cluster, group, () => this.readers.partitions.wake());
  }

  get partitions(): Partition[] {
    return this.membership.partitions;
  }

  /** Resolves after `stop`. */
  async run(): Promise<void> {
    await Promise.all([this.membership.run(), ...Object.values(this.readers).map((reader) => reader.run())]);
  }

  /** Starts a scan for commands in any partition whose watermark is stuck. */
  scanIfStuck(): void {
    this.readers.scans.wake();
  }

  problem(): string | undefined {
    const problem = this.membership.problem() ?? this.readers.partitions.trouble.persistentReason();
    return problem && `${fullName(this.cluster.settings, this.name)}: ${problem}`;
  }

  async stop(): Promise<void> {
    for (const reader of Object.values(this.readers)) reader.close();
    const deadline = Date.now() + FINISH_WITHIN_MS;
    while (this.intake.running > 0 && Date.now() < deadline) await sleep(20);
    await this.membership.leave();
  }

  private wakeFor(feed: Feed): void {
    const { partitions, backfills, scans } = this.readers;
    if (feed instanceof CommandScan) return scans.wake();
    if (feed instanceof Backfill) return backfills.wake();
    partitions.wake();
    if ((feed as Partition).activeBackfills().length > 0) backfills.wake();
  }
}
