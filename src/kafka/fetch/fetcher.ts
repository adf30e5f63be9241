import { sleep, systemClock } from '../../runtime/clock.js';
import { FailureStreak } from '../../runtime/failure-streak.js';
import { type Brokers, inTime } from '../client/client.js';
import type { Link } from '../client/link.js';
import type { Cluster } from '../cluster.js';
import { explain, typeOf } from '../errors.js';
import { readBatches } from '../record-batch/read.js';
import type { Feed } from './feed.js';
import { type Answer, fetchFrom } from '../client/kafkajs/fetch.js';

/** A partition that gets hungry has to wait for the fetch in flight, so that is short while any is about to. */
const WAIT_MS = { idle: 1000, busy: 50 };
const MOST_HELD_BYTES = 16 * 2 ** 20;
/** After an answer of this size there is probably more, so the next fetch does not wait. */
const BACKLOG_BYTES = 256 * 1024;

export interface FetcherOptions<F extends Feed> {
  feeds(): F[];
  /** The feed has records to take. */
  onRecords(feed: F): void;
  /** Fetches have been failing for some seconds. */
  onTrouble: (error: unknown) => void;
  /** The least time between two fetches from one broker. Records that are in no hurry then come in larger batches. */
  restMs?: number;
  /** Retention has deleted records before the feed could read them. */
  onLost?: (feed: F, count: number) => void;
  /** How long a broker may wait for records, when nothing else is going on. */
  idleWaitMs?: number;
  mostHeldBytes?: number;
  readsUncommitted?: boolean;
}

/** Keeps feeds filled, with one fetch at a time from each broker. It outlasts any failure. */
export class Fetcher<F extends Feed> {
  readonly trouble: FailureStreak;
  private readonly link: Link<Brokers>;
  private wakeUp?: () => void;
  private isClosed = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly reading: FetcherOptions<F>,
  ) {
    this.trouble = new FailureStreak(explain, reading.onTrouble);
    this.link = cluster.link((client) => client.brokers());
  }

  async run(): Promise<void> {
    while (!this.isClosed) {
      if (this.reading.feeds().length === 0) {
        this.trouble.clear();
        await this.nextWake();
        continue;
      }
      try {
        await this.link.use((brokers) => this.read(brokers));
      } catch (error) {
        if (this.isClosed || this.cluster.isClosed) return;
        this.trouble.record(error);
        for (const feed of this.reading.feeds()) feed.requireLogCheck();
        await sleep(systemClock, this.trouble.backoffMs());
      }
    }
  }

  /** A feed has become hungry. */
  wake(): void {
    this.wakeUp?.();
  }

  close(): void {
    this.isClosed = true;
    this.link.close();
    this.wake();
  }

  private async read(brokers: Brokers): Promise<void> {
    const { idleWaitMs = WAIT_MS.idle, mostHeldBytes = MOST_HELD_BYTES } = this.reading;
    const fetches = new Map<number, Promise<unknown>>();
    const answered = new Set<number>();
    const failures: unknown[] = [];
    while (!this.isClosed && failures.length === 0) {
      const feeds = this.reading.feeds().filter(({ topic }) => this.cluster.has(topic));
      const unknown = feeds.filter((feed) => leaderOf(brokers, feed) === undefined);
      if (unknown.length > 0) await inTime(discover(brokers, unknown));

      const heldBytes = feeds.reduce((sum, feed) => sum + feed.heldBytes, 0);
      const waitMs = Math.min(idleWaitMs, heldBytes > 0 ? WAIT_MS.busy : Infinity);
      for (const [leader, led] of heldBytes < mostHeldBytes ? hungryByLeader(brokers, feeds) : []) {
        if (fetches.has(leader)) continue;
        const fetch = inTime(this.fetch(brokers, leader, led, waitMs))
          .then(
            () => answered.add(leader),
            (error) => failures.push(error),
          )
          .finally(() => {
            fetches.delete(leader);
            this.wake();
          });
        fetches.set(leader, fetch);
      }
      if ([...fetches.keys()].every((leader) => answered.has(leader))) this.trouble.clear();
      if (failures.length === 0) await this.nextWake();
    }
    // The other brokers get to answer, or one that is down would starve them all.
    await Promise.all(fetches.values());
    if (failures.length > 0) throw failures[0];
  }

  private async nextWake(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => (timer = setTimeout((this.wakeUp = resolve), WAIT_MS.idle).unref()));
    clearTimeout(timer);
  }

  private async fetch(brokers: Brokers, leader: number, feeds: F[], waitMs: number): Promise<void> {
    const unplaced = feeds.filter(({ position }) => position === undefined);
    await Promise.all(unplaced.map((feed) => this.rewind(brokers, feed)));
    const broker = await brokers.findBroker({ nodeId: String(leader) });
    const now = Date.now();
    // The broker fills the response in the order asked, so each partition gets its turn at the front.
    const first = Math.floor(Math.random() * feeds.length);
    // One request can name a partition only once, and it may have several feeds.
    const byName = new Map([...feeds.slice(first), ...feeds.slice(0, first)].map((feed) => [nameOf(feed), feed]));
    const asked = Array.from(byName.values(), (feed) => ({
      topic: feed.topic,
      partition: feed.partition,
      offset: feed.fetchOffset(now),
      bytes: feed.fetchBytes,
    }));
    const isolation = this.reading.readsUncommitted ? 'uncommitted' : 'committed';
    const answers = await fetchFrom(broker, asked, { maxWaitMs: waitMs, isolation });
    const size = answers.reduce((sum, { bytes }) => sum + (bytes?.length ?? 0), 0);
    // With nothing to send, the broker has waited out the time and then looked again.
    const time = size === 0 && Date.now() >= now + waitMs ? now + waitMs : now;

    const astray: F[] = [];
    let failure: Error | undefined;
    for (const answer of answers) {
      const feed = byName.get(nameOf(answer))!;
      if (answer.error && typeOf(answer.error) !== 'OFFSET_OUT_OF_RANGE') failure = answer.error;
      else if (answer.error || !this.fill(feed, answer, now)) astray.push(feed);
      else feed.sawEnd({ offset: answer.highWatermark, stable: answer.lastStableOffset, time });
    }
    await Promise.all(astray.map((feed) => this.rewind(brokers, feed)));
    if (failure) throw failure;
    if (this.reading.restMs && size < BACKLOG_BYTES) await sleep(systemClock, this.reading.restMs);
  }

  private fill(feed: F, { bytes, aborted }: Answer, now: number): boolean {
    // A copy, or the partition that is read last would keep the whole response in memory.
    const own = Buffer.from(bytes ?? '');
    if (!feed.fill(readBatches(own, aborted), own.length, now)) return false;
    if (feed.peek()) this.reading.onRecords(feed);
    return true;
  }

  private async rewind(brokers: Brokers, feed: F): Promise<void> {
    const { topic, partition, position } = feed;
    const [found] = await brokers.fetchTopicsOffset([{ topic, partitions: [{ partition }], fromBeginning: true }]);
    const earliest = Number(found!.partitions[0]!.offset);
    if (position !== undefined && position !== earliest) {
      const fields = { topic, partition, offset: position, earliest };
      this.cluster.logger.warn(fields, 'the offset is not in this log; reading from the earliest');
      if (earliest > position) this.reading.onLost?.(feed, earliest - position);
    }
    feed.startAt(earliest, Date.now());
  }
}

function nameOf({ topic, partition }: Pick<Feed, 'topic' | 'partition'>): string {
  return `${topic}:${partition}`;
}

function leaderOf(brokers: Brokers, { topic, partition }: Feed): number | undefined {
  if (brokers.getNodeIds().length === 0) return undefined;
  return brokers.findTopicPartitionMetadata(topic).find(({ partitionId }) => partitionId === partition)?.leader;
}

async function discover(brokers: Brokers, feeds: Feed[]): Promise<void> {
  await brokers.addMultipleTargetTopics(feeds.map(({ topic }) => topic));
  await brokers.refreshMetadata();
  const lost = feeds.find((feed) => leaderOf(brokers, feed) === undefined);
  if (lost) throw new Error(`${lost.topic} has no partition ${lost.partition}`);
}

/** Leaves out a leader with a feed that is just being read. That will be hungry in a moment, and must not miss the fetch. */
function hungryByLeader<F extends Feed>(brokers: Brokers, feeds: F[]): Map<number, F[]> {
  const now = Date.now();
  const beingRead = feeds.filter((feed) => feed.peek() && !feed.isBlocked).map((feed) => leaderOf(brokers, feed));
  const byLeader = new Map<number, F[]>();
  for (const feed of feeds) {
    const leader = feed.needsFetch(now) ? leaderOf(brokers, feed)! : undefined;
    if (leader === undefined || beingRead.includes(leader)) continue;
    (byLeader.get(leader) ?? byLeader.set(leader, []).get(leader)!).push(feed);
  }
  return byLeader;
}
