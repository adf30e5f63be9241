import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import { RECORD_RESULTS, type Source, type SourceStatus } from '../contract/sources/source.js';
import { ERROR_CODES } from '../domain/callback/attempt.js';
import { ENDED_STATUSES, FAILURE_REASONS } from '../domain/callback/callback.js';
import { REJECTION_REASONS } from '../domain/callback/input.js';
import { withTimeout } from '../runtime/with-timeout.js';

const LAG_WAIT_MS = 2000;

/** What the gauges read at each scrape. callbackd's own topics are named without the prefix. */
export interface GaugeSources {
  lag?: () => Promise<{ topic: string; lag: number }[]>;
  overdue?: () => { topic: string; seconds: number }[];
  breakersOpen?: () => number;
  sourceLags?: () => Promise<{ name: string; topic: string; lag?: number }[]>;
  sourceStatuses?: () => SourceStatus[];
  isPaused?: () => boolean;
}

/** `source` is set only for a source's topic. */
type TopicSeries = [labels: { topic: string; source?: string }, value: number];

export class Metrics {
  readonly registry = new Registry();
  sources: GaugeSources = {};
  private readonly registers = [this.registry];

  readonly attempts = new Counter({
    name: 'callbackd_attempts_total',
    help: 'Attempts, by result: acknowledged, or the code of the error',
    labelNames: ['result'],
    registers: this.registers,
  });

  readonly outcomes = new Counter({
    name: 'callbackd_outcomes_total',
    help: 'Rounds that ended and records that were rejected',
    labelNames: ['status', 'reason'],
    registers: this.registers,
  });

  readonly duration = new Histogram({
    name: 'callbackd_attempt_duration_seconds',
    help: 'How long an attempt took',
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60],
    registers: this.registers,
  });

  readonly lateness = new Histogram({
    name: 'callbackd_attempt_lateness_seconds',
    help: 'How long after it was due an attempt began',
    buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800],
    registers: this.registers,
  });

  readonly reconciled = new Counter({
    name: 'callbackd_reconciled_total',
    help: 'Callbacks whose ticket was missing, and that the reconciler gave a new one',
    registers: this.registers,
  });

  readonly interruptions = new Counter({
    name: 'callbackd_interruptions_total',
    help: "Attempts that a fault on the service's side prevented, and that were not counted against their callbacks",
    registers: this.registers,
  });

  readonly errors = new Counter({
    name: 'callbackd_errors_total',
    help: 'Unexpected errors, after which the work was tried again',
    registers: this.registers,
  });

  readonly sourceRecords = new Counter({
    name: 'callbackd_source_records_total',
    help: "The sources' records, by result: relayed, rejected, or why they were passed over",
    labelNames: ['source', 'result'],
    registers: this.registers,
  });

  readonly lostRecords = new Counter({
    name: 'callbackd_lost_records_total',
    help: 'Records that Kafka deleted before they were read',
    labelNames: ['topic', 'source'],
    registers: this.registers,
  });

  constructor(private readonly topicPrefix: string) {
    this.startAtZero();
    this.addGauges();
    // The event loop's delay is sampled from a timer, and the default of 10 ms would keep an idle process awake.
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 100 });
    // These default metrics are gauges that are named like counters, which promtool refuses.
    for (const what of ['handles', 'requests', 'resources'])
      this.registry.removeSingleMetric(`nodejs_active_${what}_total`);
  }

  countLostRecords(topic: string, count: number): void {
    this.lostRecords.inc({ topic: `${this.topicPrefix}.${topic}` }, count);
  }

  startSourceAtZero({ name: source, topic }: Source): void {
    for (const result of RECORD_RESULTS) this.sourceRecords.inc({ source, result }, 0);
    this.lostRecords.inc({ topic, source }, 0);
  }

  /** Creates every series up front, since PromQL's `rate()` misses the first event of a series that did not exist before it. */
  private startAtZero(): void {
    for (const result of ['acknowledged', ...ERROR_CODES]) this.attempts.inc({ result }, 0);
    for (const status of ENDED_STATUSES) if (status !== 'failed') this.outcomes.inc({ status, reason: '' }, 0);
    for (const reason of FAILURE_REASONS) this.outcomes.inc({ status: 'failed', reason }, 0);
    for (const reason of REJECTION_REASONS) this.outcomes.inc({ status: 'rejected', reason }, 0);
    for (const topic of ['requested', 'internal.command']) this.countLostRecords(topic, 0);
  }

  private addGauges(): void {
    const own = (topic: string): TopicSeries[0] => ({ topic: `${this.topicPrefix}.${topic}` });
    const bySource = (valueOf: (status: SourceStatus) => number): TopicSeries[] | undefined =>
      this.sources.sourceStatuses?.().map((status) => [{ topic: status.topic, source: status.name }, valueOf(status)]);
    this.addTopicGauge('callbackd_overdue_seconds', "How long the topic's oldest unhandled record has been due", [
      async () => this.sources.overdue?.().map(({ topic, seconds }) => [own(topic), seconds]),
      async () => bySource(({ overdueSeconds }) => overdueSeconds),
    ]);
    this.addTopicGauge('callbackd_consumer_lag', 'Records not yet finished; on a tier, tickets that wait', [
      async () => (await this.sources.lag?.())?.map(({ topic, lag }) => [own(topic), lag]),
      async () =>
        (await this.sources.sourceLags?.())?.flatMap(({ name, topic, lag }): TopicSeries[] =>
          lag === undefined ? [] : [[{ topic, source: name }, lag]],
        ),
    ]);
    this.addTopicGauge(
      'callbackd_source_readable',
      "1 while this worker can read the source's topic, and otherwise 0",
      [async () => bySource(({ problem }) => (problem ? 0 : 1))],
    );
    const breakers: Gauge = new Gauge({
      name: 'callbackd_breakers_open',
      help: 'Destinations whose breaker is open on this instance',
      registers: this.registers,
      collect: () => breakers.set(this.sources.breakersOpen?.() ?? 0),
    });
    const paused: Gauge = new Gauge({
      name: 'callbackd_paused',
      help: '1 while all sending is paused',
      registers: this.registers,
      collect: () => paused.set(Number(this.sources.isPaused?.() ?? false)),
    });
  }

  /** A reader that fails gives no series, since a stale value would mislead. */
  private addTopicGauge(name: string, help: string, readers: (() => Promise<TopicSeries[] | undefined>)[]): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames: ['topic', 'source'],
      registers: this.registers,
      collect: async () => {
        const series = await Promise.all(
          readers.map((read) => withTimeout(LAG_WAIT_MS, read()).catch(() => undefined)),
        );
        gauge.reset();
        for (const [labels, value] of series.flatMap((some) => some ?? [])) gauge.set(labels, value);
      },
    });
  }
}
