import { once } from 'node:events';
import { pino } from 'pino';
import type { Outcome } from '../domain/callback/outcome.js';
import type { Settings } from '../config/settings.js';
import type { FetchedRecord } from './record-batch/read.js';
import { framedJson } from './schema-registry/framed-json.js';
import type { Registry } from './schema-registry/registry.js';
import { Cluster } from './cluster.js';
import { explain, isMissingTopic } from './errors.js';
import { Feed } from './fetch/feed.js';
import { Fetcher } from './fetch/fetcher.js';
import { LAST_STABLE_OFFSET, listOffsets, listPartitions, LOG_START } from './offsets.js';
import { fullName, OUTCOME } from './topic-plan.js';

export interface TailOptions {
  fromBeginning?: boolean;
  signal: AbortSignal;
  /** Called once the starting offsets are known. Every outcome that is published after that will be seen. */
  onReady: () => void;
  onOutcome: (outcome: Outcome) => void;
}

/**
 * Reads the outcome topic, without a consumer group, until the signal aborts. It rejects if it can't start. Once it has
 * started, it waits for a broker that goes down.
 */
export async function tailOutcomes(settings: Settings, options: TailOptions): Promise<void> {
  const cluster = new Cluster(settings, pino({ enabled: false }));
  const topic = fullName(settings, OUTCOME);
  const aborted = options.signal.aborted ? Promise.resolve() : once(options.signal, 'abort');
  try {
    await Promise.race([aborted, follow(cluster, topic, options)]);
  } catch (error) {
    throw new Error(isMissingTopic(error) ? `${topic} is missing, or hidden from this user` : explain(error));
  } finally {
    await cluster.close();
  }
}

async function follow(cluster: Cluster, topic: string, options: TailOptions): Promise<void> {
  const query = options.fromBeginning ? LOG_START : LAST_STABLE_OFFSET;
  const offsetsClient = cluster.newClient();
  const starts = await offsetsClient.use(async (client) =>
    listOffsets(client, await listPartitions(client, [topic]), query),
  );
  offsetsClient.disconnect();
  const feeds = starts.map(({ partition, offset }) => new Feed(topic, partition, offset));
  options.onReady();

  await new Promise((resolve, reject) => {
    const fetcher: Fetcher<Feed> = new Fetcher(cluster, {
      feeds: () => feeds,
      onRecords: (feed) => void emitOutcomes(feed, cluster.registry, options).then(() => fetcher.wake(), reject),
      onPersistentFailure: (error) => isMissingTopic(error) && reject(error as Error),
    });
    fetcher.run().then(resolve, reject);
  });
}

async function emitOutcomes(feed: Feed, registry: Registry | undefined, { onOutcome }: TailOptions): Promise<void> {
  for (let record = feed.peek(); record; feed.advance(), record = feed.peek()) {
    const outcome = await readOutcome(record, registry);
    if (typeof outcome?.eventId === 'string') onOutcome(outcome);
  }
}

/** Returns undefined for a record that can't be decoded, which someone else must have written. */
async function readOutcome(
  { value, headers }: FetchedRecord,
  registry: Registry | undefined,
): Promise<Outcome | undefined> {
  if (!value) return undefined;
  const framed = await framedJson(registry, value, headers);
  if (framed && !registry) throw new Error('they are in Avro; set CALLBACKD_SCHEMA_REGISTRY_URL');
  if (framed && 'undecodable' in framed) return undefined;
  try {
    return JSON.parse(framed?.json ?? value.toString()) as Outcome;
  } catch {
    return undefined;
  }
}
