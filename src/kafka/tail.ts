import { once } from 'node:events';
import { pino } from 'pino';
import type { Outcome } from '../domain/callback/outcome.js';
import type { Settings } from '../config/settings.js';
import { PREFIX_BYTES, type Registry, schemaIdOf } from './schema-registry/registry.js';
import { Cluster } from './cluster.js';
import { explain, isMissingTopic } from './errors.js';
import { Feed } from './fetch/feed.js';
import { Fetcher } from './fetch/fetcher.js';
import { edgeOffsets } from './offsets.js';
import { fullName, OUTCOME } from './topic-plan.js';

export interface Tailing {
  fromBeginning?: boolean;
  signal: AbortSignal;
  /** Every outcome that is published from now on will be seen. */
  onReady: () => void;
  onOutcome: (outcome: Outcome) => void;
}

/** Reads `outcome`, in no group, until the signal. It rejects if it can't begin; after that it waits out a broker's absence. */
export async function tailOutcomes(settings: Settings, tailing: Tailing): Promise<void> {
  const cluster = new Cluster(settings, pino({ enabled: false }));
  const topic = fullName(settings, OUTCOME);
  const aborted = tailing.signal.aborted ? Promise.resolve() : once(tailing.signal, 'abort');
  try {
    await Promise.race([aborted, follow(cluster, topic, tailing)]);
  } catch (error) {
    throw new Error(isMissingTopic(error) ? `${topic} is missing, or hidden from this user` : explain(error));
  } finally {
    await cluster.close();
  }
}

async function follow(cluster: Cluster, topic: string, tailing: Tailing): Promise<void> {
  const link = cluster.link((client) => client.brokers());
  const [edges] = await link.use(async (brokers) => {
    await brokers.addTargetTopic(topic);
    return edgeOffsets(brokers, [topic], tailing.fromBeginning ?? false);
  });
  link.close();
  const feeds = edges!.partitions.map(({ partition, offset }) => new Feed(topic, partition, Number(offset)));
  tailing.onReady();

  await new Promise((resolve, reject) => {
    const reader: Fetcher<Feed> = new Fetcher(cluster, {
      feeds: () => feeds,
      onRecords: (feed) => void drain(feed, cluster.registry, tailing).then(() => reader.wake(), reject),
      onTrouble: (error) => isMissingTopic(error) && reject(error as Error),
    });
    reader.run().then(resolve, reject);
  });
}

async function drain(feed: Feed, registry: Registry | undefined, { onOutcome }: Tailing): Promise<void> {
  for (let record = feed.peek(); record; feed.advance(), record = feed.peek()) {
    const outcome = record.value && (await readOutcome(record.value, registry));
    if (typeof outcome?.eventId === 'string') onOutcome(outcome);
  }
}

/** Nothing for a record that someone else put on the topic. */
async function readOutcome(value: Buffer, registry: Registry | undefined): Promise<Outcome | undefined> {
  const id = schemaIdOf(value);
  if (id !== undefined && !registry) throw new Error('they are in Avro; set CALLBACKD_SCHEMA_REGISTRY_URL');
  const schema = id === undefined ? undefined : await registry!.schema(id);
  try {
    if (!schema) return JSON.parse(value.toString()) as Outcome;
    return 'decode' in schema ? (schema.decode(value.subarray(PREFIX_BYTES)) as Outcome) : undefined;
  } catch {
    return undefined;
  }
}
