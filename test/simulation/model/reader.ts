import type { PartitionFeed } from '../../../src/kafka/intake/intake.js';
import { CommandScan, Partition } from '../../../src/kafka/intake/partition.js';
import type { World } from '../world.js';
import type { Instance } from './instance.js';
import type { Entry, LogPartition } from './log.js';

const COMMIT_EVERY_MS = 500;
const RECORDS_PER_FETCH = 200;
const RESUME_BEFORE_MS = 5000;

/** One instance's reading of one partition, from an assignment to its revocation. It replaces only the Kafka client. */
export class Reader {
  readonly partition: Partition;
  private readonly entries: Entry[];
  private readonly fetching = new Set<PartitionFeed>();
  private resumeAt = 0;
  private isCommitting = false;

  constructor(
    private readonly world: World,
    readonly instance: Instance,
    private readonly log: LogPartition,
  ) {
    this.entries = log.entries;
    this.partition = new Partition(log.topic, log.topic, log.index, log.committed);
    world.mutation.partition?.(this.partition);
    log.readers.add(this);
    instance.readers.add(this);
    this.fetch();
  }

  /** For how long the oldest unfinished ticket of the partition has been due. */
  overdueMs() {
    if (!this.log.isTier) return 0;
    const unread = this.entries.slice(this.partition.position).map(({ ticket }) => ticket!.wakeAt);
    return this.instance.process.clock.now() - Math.min(this.partition.earliestDue(), ...unread);
  }

  /** Stops reading. The records that have been started are still finished. */
  stop() {
    this.partition.revoke();
    this.log.readers.delete(this);
    this.instance.readers.delete(this);
  }

  /**
   * Fetches for every feed that has records to get. With `isPoll` it also makes empty fetches, to learn where the log
   * ends.
   */
  fetch(isPoll = false) {
    const { partition, log, instance } = this;
    const { clock } = instance.process;
    if (partition.isRevoked || instance.stopping) return;
    const scan = log.isTier ? undefined : partition.scanIfStuck(clock.now());
    for (const feed of [partition, ...partition.activeBackfills(), ...(scan ? [scan] : [])]) {
      const isWorthIt = (isPoll && !log.isTier) || feed.position! < this.endFor(feed);
      if (isWorthIt && feed.needsFetch(clock.now()) && !this.fetching.has(feed)) void this.fetchFor(feed);
    }
    // A tier that is paused at a far-off ticket resumes shortly before that ticket is due.
    const resumeAt = partition.nextDueAt - RESUME_BEFORE_MS;
    if (log.isTier && resumeAt < Infinity && resumeAt > clock.now() && resumeAt !== this.resumeAt) {
      clock.after((this.resumeAt = resumeAt) - clock.now(), () => this.fetch());
    }
    this.commitSoon();
  }

  commit() {
    const { log, entries } = this;
    if (log.owner !== this || log.entries !== entries) return;
    if (this.world.faults.waitMsFor('kafka') === 0) log.committed = this.partition.committable()!;
    else this.commitSoon();
  }

  commitSoon() {
    const { chance, faults } = this.world;
    if (this.isCommitting || this.partition.isRevoked || this.partition.committable() === this.log.committed) return;
    this.isCommitting = true;
    this.instance.process.clock.after(chance.between(1, COMMIT_EVERY_MS) + faults.waitMsFor('kafka'), () => {
      this.isCommitting = false;
      if (!this.partition.isRevoked) this.commit();
    });
  }

  private endFor(feed: PartitionFeed) {
    return feed instanceof CommandScan ? this.entries.length : (this.log.transaction?.from ?? this.entries.length);
  }

  private async fetchFor(feed: PartitionFeed) {
    const { faults, time } = this.world;
    const { process } = this.instance;
    this.fetching.add(feed);
    const slowMs = Math.min(faults.backlog.gapMs, faults.backlog.until - time.now);
    if (slowMs > 0) await new Promise<void>((resolve) => process.clock.after(slowMs, resolve));

    const askedAt = process.clock.now();
    const [from, to] = [feed.fetchOffset(askedAt), feed.position! + (slowMs > 0 ? 1 : RECORDS_PER_FETCH)];
    const { records, end } = await process.poll('kafka', () => ({
      records: this.entries
        .slice(from, Math.min(to, this.endFor(feed)))
        .map((entry) => (entry.isUncommitted && !(feed instanceof CommandScan) ? { ...entry, value: null } : entry)),
      end: { offset: this.entries.length, stable: this.endFor(this.partition), time: askedAt },
    }));
    this.fetching.delete(feed);
    if (this.partition.isRevoked) return;
    feed.fill(records.values(), records.length, askedAt);
    feed.sawEnd(end);
    if (feed.peek()) this.instance.intakeOf(this.log.topic).offer(feed);
    else this.fetch();
  }
}
