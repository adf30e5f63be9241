import { formatDuration, HOUR } from '../../domain/text/duration.js';
import { TIERS, tierTopic } from '../../domain/scheduling/tiers.js';
import type { Settings } from '../../config/settings.js';
import type { Finding } from '../../runtime/finding.js';
import { COMMAND, fullName, minInSyncFor, OUTCOME, REJECTED, REQUESTED, shortName, topicPlan } from '../topic-plan.js';

/** If a tier keeps tickets for less than this beyond their wait, even a short outage has some deleted unread. */
const MIN_GRACE_MS = HOUR;
/** With a lower `max.message.bytes`, a topic refuses ordinary outcomes and requests. */
const MIN_MESSAGE_BYTES = 1024;
/** The largest outcome has 16 KiB of metadata, each byte of which can take six in JSON. */
const LARGEST_OUTCOME_BYTES = 128 * 1024;

export interface TopicDescription {
  name: string;
  /** This and `inSync` are the lowest counts among the topic's partitions. */
  replicas: number;
  inSync: number;
  config: Record<string, string | undefined>;
}

type RelevantSettings = Pick<Settings, 'topicPrefix' | 'createTopics' | 'partitions' | 'retention'>;

const alter = (topic: string, config: string): string =>
  `kafka-configs --bootstrap-server BROKER --alter --topic ${topic} --add-config ${config}`;

const plannedConfig = (topic: string, settings: RelevantSettings): Record<string, string> =>
  topicPlan(settings).topics.find(({ name }) => name === topic)!.config;

type Fault = [status: Finding['status'], detail: string, fix: string];

/**
 * Checks that the topics keep each record for as long as it is needed, and no request for longer than MongoDB keeps its
 * callback.
 */
export function checkRetention(topics: TopicDescription[], settings: RelevantSettings): Finding[] {
  const check = 'retention';
  const faults = topics.flatMap((topic) => [...retentionFaults(topic, settings)]);
  if (faults.length === 0) return [{ check, status: 'ok', detail: 'records outlast their waits' }];
  return faults.map(([status, detail, fix]) => ({ check, status, detail, fix }));
}

function* retentionFaults(topic: TopicDescription, settings: RelevantSettings): Generator<Fault> {
  const { name, config } = topic;
  const short = shortName(settings, name);
  const isConsumed = short !== OUTCOME && short !== REJECTED;
  if (config['cleanup.policy']?.includes('compact')) {
    const detail = `${name} is compacted, so a record can be dropped unread for a later one with its key`;
    yield [isConsumed ? 'fail' : 'warn', detail, alter(name, 'cleanup.policy=delete')];
  }
  if (!isConsumed) return;

  const keptMs = config['retention.ms'] === '-1' ? Infinity : Number(config['retention.ms']);
  const keeps = `${name} keeps records for ${formatRetention(keptMs)}`;
  const restore = alter(name, `retention.ms=${plannedConfig(name, settings)['retention.ms']}`);
  const waitMs = TIERS.find((tier) => tierTopic(tier) === short)?.ms ?? 0;
  if (keptMs <= waitMs) yield ['fail', `${keeps}, but its tickets wait ${formatDuration(waitMs)}`, restore];
  else if (keptMs < waitMs + MIN_GRACE_MS) yield ['warn', `${keeps}, so a short outage loses some`, restore];
  if (Number(config['retention.bytes']) >= 0) {
    const detail = `${name} keeps ${config['retention.bytes']} bytes a partition, so a backlog can be dropped unread`;
    yield ['warn', detail, alter(name, 'retention.bytes=-1')];
  }
  if (short === REQUESTED || short === COMMAND) yield* longRetentionFaults(topic, keptMs, settings);
  if (short === REQUESTED) yield* timestampFaults(topic, keptMs);
}

const formatRetention = (ms: number): string => (ms === Infinity ? 'ever' : formatDuration(ms));

/** A segment is deleted when its newest record is `retention.ms` old, and its oldest is up to `segment.ms` older. */
function* longRetentionFaults(
  { name, config }: TopicDescription,
  keptMs: number,
  settings: RelevantSettings,
): Generator<Fault> {
  const oldestMs = keptMs + Number(config['segment.ms'] ?? 0);
  if (oldestMs <= settings.retention) return;
  const keeps =
    oldestMs === Infinity ? 'ever' : `up to ${formatRetention(oldestMs)} (retention.ms and segment.ms together)`;
  const detail = `${name} keeps records for ${keeps}, longer than CALLBACKD_RETENTION, so an offset reset would send old callbacks again`;
  const segmentMs = Math.min(Number(plannedConfig(name, settings)['segment.ms']), Math.floor(settings.retention / 4));
  const shorter = `retention.ms=${Math.min(keptMs, settings.retention - segmentMs)},segment.ms=${segmentMs}`;
  yield ['warn', detail, `raise CALLBACKD_RETENTION, or ${alter(name, shorter)}`];
}

function* timestampFaults({ name, config }: TopicDescription, keptMs: number): Generator<Fault> {
  if (keptMs === Infinity || config['message.timestamp.type'] === 'LogAppendTime') return;
  // Older brokers know this setting only by the second name.
  const limits = [config['message.timestamp.before.max.ms'], config['message.timestamp.difference.max.ms']];
  if (limits.some((limit) => Number(limit) + MIN_GRACE_MS <= keptMs)) return;
  const detail = `${name} goes by its producers' timestamps, so a request with an old one can be deleted unread`;
  yield ['warn', detail, alter(name, 'message.timestamp.type=LogAppendTime')];
}

/**
 * Returns findings only for a topic that refuses writes now, or would refuse a large outcome. Either holds up delivery.
 */
export function checkWrites(topics: TopicDescription[], settings: RelevantSettings): Finding[] {
  const faults = topics.flatMap((topic) => [...writeFaults(topic, settings)]);
  return faults.map(([status, detail, fix]) => ({ check: 'writes', status, detail, fix }));
}

function* writeFaults(
  { name, replicas, inSync, config }: TopicDescription,
  settings: RelevantSettings,
): Generator<Fault> {
  const needed = Number(config['min.insync.replicas']);
  if (inSync < Math.min(needed, replicas)) {
    const detail = `${name} refuses writes: a partition has ${inSync} of the ${needed} replicas in sync that it needs`;
    yield ['fail', detail, 'start the brokers that hold its replicas'];
  } else if (replicas < needed) {
    const detail = `${name} needs ${needed} replicas in sync but has only ${replicas}, so older brokers refuse writes`;
    yield ['warn', detail, alter(name, `min.insync.replicas=${minInSyncFor(replicas)}`)];
  }

  const bytes = Number(config['max.message.bytes']);
  const takes = `${name} takes only ${bytes} bytes at a time`;
  const raise = alter(name, `max.message.bytes=${plannedConfig(name, settings)['max.message.bytes']}`);
  if (bytes < MIN_MESSAGE_BYTES) yield ['fail', `${takes}, so it refuses ordinary records`, raise];
  else if (name === fullName(settings, OUTCOME) && bytes < LARGEST_OUTCOME_BYTES) {
    yield ['warn', `${takes}, so an outcome with much metadata may have to wait`, raise];
  }
}

/** Checks that an acknowledged record survives the loss of a broker. */
export function checkReplication(topics: TopicDescription[], brokers: number): Finding {
  const check = 'replication';
  if (brokers === 1) {
    const fix = 'in production, run three brokers and give each topic three replicas';
    return { check, status: 'warn', detail: 'Kafka has one broker, so its disk holds the only copy', fix };
  }
  const needed = ({ config }: TopicDescription): number => Number(config['min.insync.replicas']);
  const underReplicated = topics.filter((topic) => topic.replicas < 2 || needed(topic) < 2).map(({ name }) => name);
  if (underReplicated.length === 0)
    return { check, status: 'ok', detail: 'every record is acknowledged by two brokers or more' };
  const detail = `one broker alone may acknowledge a record on ${underReplicated.join(', ')}`;
  return { check, status: 'warn', detail, fix: 'give each three replicas and min.insync.replicas=2' };
}
