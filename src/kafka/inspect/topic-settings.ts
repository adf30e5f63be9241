import { formatDuration, HOUR } from '../../callback/duration.js';
import { TIERS, tierTopic } from '../../callback/tiers.js';
import type { Settings } from '../../config/settings.js';
import type { Finding } from '../../runtime/finding.js';
import { COMMAND, fullName, GROUPS, REQUESTED, topicPlan } from '../topic-plan.js';

/** With less than this to spare, a short outage already leaves tickets to the reconciler. */
const LEAST_GRACE_MS = HOUR;

export interface SeenTopic {
  name: string;
  replicas: number;
  config: Record<string, string | undefined>;
}

type Judged = Pick<Settings, 'topicPrefix' | 'createTopics' | 'retention'>;

const alter = (topic: string, config: string): string =>
  `kafka-configs --bootstrap-server BROKER --alter --topic ${topic} --add-config ${config}`;

/** Whether the topics keep each record for as long as it is needed. */
export function judgeRetention(topics: SeenTopic[], settings: Judged): Finding[] {
  const full = (name: string): string => fullName(settings, name);
  const planned = new Map(topicPlan(settings).topics.map(({ name, config }) => [name, config['retention.ms']]));
  const read = Object.values(GROUPS).flat().map(full);
  const findings: Finding[] = [];
  const found = (status: Finding['status'], detail: string, fix: string): void =>
    void findings.push({ check: 'retention', status, detail, fix });

  for (const { name, config } of topics.filter((topic) => read.includes(topic.name))) {
    const keptMs = config['retention.ms'] === '-1' ? Infinity : Number(config['retention.ms']);
    const keeps = `${name} keeps records for ${keptMs === Infinity ? 'ever' : formatDuration(keptMs)}`;
    const restore = alter(name, `retention.ms=${planned.get(name)}`);
    const waitMs = TIERS.find((tier) => full(tierTopic(tier)) === name)?.ms ?? 0;
    if (keptMs <= waitMs) found('fail', `${keeps}, but its tickets wait ${formatDuration(waitMs)}`, restore);
    else if (keptMs < waitMs + LEAST_GRACE_MS) found('warn', `${keeps}, so a short outage loses some`, restore);
    if ([REQUESTED, COMMAND].map(full).includes(name) && keptMs > settings.retention) {
      const detail = `${keeps}, longer than CALLBACKD_RETENTION, so an offset reset would send old callbacks again`;
      found('warn', detail, `raise CALLBACKD_RETENTION, or ${alter(name, `retention.ms=${settings.retention}`)}`);
    }
    if (config['cleanup.policy']?.includes('compact')) {
      const detail = `${name} is compacted, so a record can be dropped unread for a later one with its key`;
      found('fail', detail, alter(name, 'cleanup.policy=delete'));
    }
    if (Number(config['retention.bytes']) >= 0) {
      const detail = `${name} keeps ${config['retention.bytes']} bytes a partition, so a backlog can be dropped unread`;
      found('warn', detail, alter(name, 'retention.bytes=-1'));
    }
  }
  return findings.length > 0 ? findings : [{ check: 'retention', status: 'ok', detail: 'records outlast their waits' }];
}

/** Whether an acknowledged record outlives a broker. */
export function judgeReplication(topics: SeenTopic[], brokers: number): Finding {
  const check = 'replication';
  if (brokers === 1) {
    const fix = 'in production, run three brokers and give each topic three replicas';
    return { check, status: 'warn', detail: 'Kafka has one broker, so its disk holds the only copy', fix };
  }
  const inSync = ({ config }: SeenTopic): number => Number(config['min.insync.replicas']);
  const frail = topics.filter((topic) => topic.replicas < 2 || inSync(topic) < 2).map(({ name }) => name);
  if (frail.length === 0) return { check, status: 'ok', detail: 'every record is acknowledged by two brokers or more' };
  const detail = `one broker alone may acknowledge a record on ${frail.join(', ')}`;
  return { check, status: 'warn', detail, fix: 'give each three replicas and min.insync.replicas=2' };
}
