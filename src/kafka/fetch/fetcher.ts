import { sleep, systemClock } from '../../runtime/clock.js';
import { waitIfBusy } from '../../runtime/event-loop.js';
import { FailureStreak } from '../../runtime/failure-streak.js';
import type { BrokerId, FetchResult, IsolationLevel, KafkaClient, Metadata } from '../client/client.js';
import { hasCode } from '../client/errors.js';
import type { Cluster } from '../cluster.js';
import { explain } from '../errors.js';
import { LOG_START, partitionKey } from '../offsets.js';
import type { ReconnectingClient } from '../reconnecting-client.js';
import { readBatches } from '../record-batch/read.js';
import type { Feed } from './feed.js';

/**
 * How long a broker may hold a fetch. A feed that runs out of records has to wait for the fetch in flight, so the time
 * is short while any feed still has some.
 */
const MAX_WAIT_MS = { idle: 1000, busy: 50 };
const MAX_BUFFERED_BYTES = 16 * 2 ** 20;
/** After a response of this size there is probably more, so the next fetch is sent without a delay. */
const LARGE_RESPONSE_BYTES = 256 * 1024;

export interface FetcherOptions<F extends Feed> {
  /** The feeds to fetch for. It is called before each round of fetches, so they may change. */
  feeds(): F[];
  /** Called when a feed has received records. */
  onRecords(feed: F): void;
  /** Called at each failure once fetches have been failing for some seconds. */
  onPersistentFailure: (error: unknown) => void;
  /** Called when retention has deleted records before the feed could read them. */
  onLost?: (feed: F, count: number) => void;
  /** Where to go on when the log turns out to be another than was being read. It is the earliest offset by default. */
  offsetInNewLog?: (client: KafkaClient, leader: BrokerId, feed: F) => Promise<number>;
  /** The delay between two fetches from one broker, which makes records that are not urgent come in larger batches. */
  delayMs?: number;
  /** Applies `delayMs` only while the process is busy. */
  isUrgent?: boolean;
  /** How long a broker may hold a fetch while no feed has records. */
  idleWaitMs?: number;
  /** No fetch is sent while the feeds together hold this much. */
  maxBufferedBytes?: number;
  /** `read_committed` by default. */
  isolation?: IsolationLevel;
}

/** Keeps feeds filled with records, with at most one fetch in flight to each broker. It retries after any failure. */
export class Fetcher<F extends Feed> {
  readonly failures: FailureStreak;
  private readonly client: ReconnectingClient;
  private wakeUp?: () => void;
  private isClosed = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly options: FetcherOptions<F>,
  ) {
    this.failures = new FailureStreak(explain, options.onPersistentFailure);
    this.client = cluster.newClient();
  }

  /** Resolves after `close`. */
  async run(): Promise<void> {
    while (!this.isClosed) {
      if (this.options.feeds().length === 0) {
        this.failures.clear();
        await this.nextWake();
        continue;
      }
      try {
        await this.client.use((client) => this.fetchLoop(client));
      } catch (error) {
        if (this.isClosed || this.cluster.isClosed) return;
        this.failures.record(error);
        for (const feed of this.options.feeds()) feed.requireLogCheck();
        await sleep(systemClock, this.failures.backoffMs());
      }
    }
  }

  /** Call this when a feed may need a fetch, or the fetcher notices only within a second. */
  wake(): void {
    this.wakeUp?.();
  }

  close(): void {
    this.isClosed = true;
    this.client.disconnect();
    this.wake();
  }

  /** Runs until a fetch fails, as one does when a leader has moved. The next run loads the metadata anew. */
  private async fetchLoop(client: KafkaClient): Promise<void> {
    const { idleWaitMs = MAX_WAIT_MS.idle, maxBufferedBytes = MAX_BUFFERED_BYTES } = this.options;
    const inFlight = new Map<BrokerId, Promise<unknown>>();
    const answered = new Set<BrokerId>();
    const errors: unknown[] = [];
    let topics: Metadata['topics'] = new Map();
    while (!this.isClosed && errors.length === 0) {
      const feeds = this.options.feeds().filter(({ topic }) => this.cluster.hasTopic(topic));
      if (feeds.some((feed) => leaderOf(topics, feed) === undefined)) topics = await loadMetadata(client, feeds);

      const bufferedBytes = feeds.reduce((sum, feed) => sum + feed.heldBytes, 0);
      const waitMs = Math.min(idleWaitMs, bufferedBytes > 0 ? MAX_WAIT_MS.busy : Infinity);
      for (const [leader, led] of bufferedBytes < maxBufferedBytes ? fetchableByLeader(topics, feeds) : []) {
        if (inFlight.has(leader)) continue;
        const fetch = this.fetch(client, leader, led, waitMs)
          .then(
            () => answered.add(leader),
            (error) => errors.push(error),
          )
          .finally(() => {
            inFlight.delete(leader);
            this.wake();
          });
        inFlight.set(leader, fetch);
      }
      if ([...inFlight.keys()].every((leader) => answered.has(leader))) this.failures.clear();
      if (errors.length === 0) await this.nextWake();
    }
    // The other brokers' fetches may finish first. Otherwise one broker that is down would keep cancelling them all.
    await Promise.all(inFlight.values());
    if (errors.length > 0) throw errors[0];
  }

  private async nextWake(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => (timer = setTimeout((this.wakeUp = resolve), MAX_WAIT_MS.idle).unref()));
    clearTimeout(timer);
  }

  private async fetch(client: KafkaClient, leader: BrokerId, feeds: F[], maxWaitMs: number): Promise<void> {
    const { isolation = 'read_committed', delayMs = 0, isUrgent } = this.options;
    const withoutPosition = feeds.filter(({ position }) => position === undefined);
    await Promise.all(withoutPosition.map((feed) => this.reset(client, leader, feed)));
    const now = Date.now();
    // The broker fills the response in the order of the request, so a random start keeps any partition from starving.
    const first = Math.floor(Math.random() * feeds.length);
    const rotated = [...feeds.slice(first), ...feeds.slice(0, first)];
    // A partition may have several feeds, but a request can name it only once.
    const byPartition = new Map(rotated.map((feed) => [partitionKey(feed), feed]));
    const partitions = Array.from(byPartition.values(), (feed) => ({
      topic: feed.topic,
      partition: feed.partition,
      offset: feed.fetchOffset(now),
      maxBytes: feed.fetchBytes,
    }));
    const results = await client.fetch(leader, partitions, { maxWaitMs, isolation });
    const size = results.reduce((sum, { batches }) => sum + (batches?.length ?? 0), 0);
    // An empty response after the full wait shows where the log ended when the wait was over, and not just at its
    // start.
    const time = size === 0 && Date.now() >= now + maxWaitMs ? now + maxWaitMs : now;

    const needingReset: F[] = [];
    let failure: Error | undefined;
    for (const result of results) {
      const feed = byPartition.get(partitionKey(result))!;
      if (result.error && !hasCode(result.error, 'OFFSET_OUT_OF_RANGE')) failure = result.error;
      else if (result.error || !this.fill(feed, result, now)) needingReset.push(feed);
      else feed.sawEnd({ offset: result.highWatermark, stable: result.lastStableOffset, time });
    }
    await Promise.all(needingReset.map((feed) => this.reset(client, leader, feed)));
    if (failure) throw failure;
    const waitMs = isUrgent ? waitIfBusy(delayMs) : delayMs;
    if (waitMs > 0 && size < LARGE_RESPONSE_BYTES) await sleep(systemClock, waitMs);
  }

  /** Returns false if the records show that the topic has been deleted and created again. */
  private fill(feed: F, { batches, abortedTransactions }: FetchResult, now: number): boolean {
    // Without a copy, the partition that is read last would keep the whole response in memory.
    const copy = Buffer.from(batches ?? '');
    if (!feed.fill(readBatches(copy, abortedTransactions), copy.length, now)) return false;
    if (feed.peek()) this.options.onRecords(feed);
    return true;
  }

  private async reset(client: KafkaClient, leader: BrokerId, feed: F): Promise<void> {
    const { topic, partition, position } = feed;
    const [start] = await client.listOffsets(leader, [{ topic, partition }], LOG_START);
    const earliest = start!.offset;
    const isNewLog = position !== undefined && position > earliest;
    const next = (isNewLog ? await this.options.offsetInNewLog?.(client, leader, feed) : undefined) ?? earliest;
    if (position !== undefined && position !== earliest) {
      const fields = { topic, partition, offset: position, earliest: next };
      this.cluster.logger.warn(fields, 'the offset is not in this log; reading from the earliest');
      if (earliest > position) this.options.onLost?.(feed, earliest - position);
    }
    feed.startAt(next, Date.now());
  }
}

function leaderOf(topics: Metadata['topics'], { topic, partition }: Feed): BrokerId | undefined {
  return topics.get(topic)?.[partition]?.leader;
}

async function loadMetadata(client: KafkaClient, feeds: Feed[]): Promise<Metadata['topics']> {
  const { topics } = await client.metadata([...new Set(feeds.map(({ topic }) => topic))]);
  const unknown = feeds.find((feed) => leaderOf(topics, feed) === undefined);
  if (unknown) throw new Error(`${unknown.topic} has no partition ${unknown.partition}`);
  return topics;
}

/**
 * The feeds that need a fetch, by leader. A leader is left out while another of its feeds is being read: that feed will
 * run out in a moment, and would have to wait for a fetch that does not include it.
 */
function fetchableByLeader<F extends Feed>(topics: Metadata['topics'], feeds: F[]): Map<BrokerId, F[]> {
  const now = Date.now();
  const deferred = feeds.filter((feed) => feed.peek() && !feed.isBlocked).map((feed) => leaderOf(topics, feed));
  const byLeader = new Map<BrokerId, F[]>();
  for (const feed of feeds) {
    const leader = feed.needsFetch(now) ? leaderOf(topics, feed)! : undefined;
    if (leader === undefined || deferred.includes(leader)) continue;
    (byLeader.get(leader) ?? byLeader.set(leader, []).get(leader)!).push(feed);
  }
  return byLeader;
}
