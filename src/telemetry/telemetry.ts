import type { Logger } from 'pino';
import type { RecordResult, Source, SourceStatus } from '../contract/sources/source.js';
import { type Activity, addActivity, noActivity } from '../domain/callback/activity.js';
import type { Attempt } from '../domain/callback/attempt.js';
import type { AcceptedCallback } from '../domain/callback/callback.js';
import { webhookIdOf } from '../domain/callback/ids.js';
import type { Rejection } from '../domain/callback/input.js';
import type { Outcome } from '../domain/callback/outcome.js';
import type { Observer } from '../domain/ports.js';
import type { RecordPosition } from '../domain/callback/record.js';
import type { Settings } from '../config/settings.js';
import { fastInfo } from './logger.js';
import { type GaugeSources, Metrics } from './metrics.js';

/**
 * Turns what the engine does into log lines, metrics and the counts behind the console's chart. It logs only the host
 * of a URL and the status of a reply, since the rest may hold credentials, or personal data that must be erasable.
 */
export class Telemetry implements Observer {
  private readonly metrics: Metrics;
  private activity = noActivity();

  constructor(
    private readonly settings: Pick<Settings, 'topicPrefix'>,
    private readonly logger: Logger,
  ) {
    this.metrics = new Metrics(settings.topicPrefix);
  }

  /** Adds the functions that the gauges call at each scrape. */
  watch(sources: GaugeSources): void {
    Object.assign(this.metrics.sources, sources);
  }

  /** Adds the series of the sources that this instance consumes. */
  watchSources(sources: Source[], sourceStatuses: () => SourceStatus[]): void {
    for (const source of sources) this.metrics.startSourceAtZero(source);
    this.watch({ sourceStatuses });
  }

  async scrape(): Promise<{ contentType: string; text: string }> {
    const { registry } = this.metrics;
    return { contentType: registry.contentType, text: await registry.metrics() };
  }

  /** Saves the counts since the last call, if there are any. If that fails, they are kept for the next call. */
  async saveActivity(store: { add(activity: Activity, now: number): Promise<void> }): Promise<void> {
    const counted = this.activity;
    if (Object.values(counted).every((count) => count === 0)) return;
    this.activity = noActivity();
    await store.add(counted, Date.now()).catch(() => addActivity(this.activity, counted));
  }

  attempted({ key, accepted, state }: AcceptedCallback, attempt: Attempt, latenessMs: number): void {
    const { error, statusCode, durationMs } = attempt;
    const result = error ?? 'acknowledged';
    this.metrics.attempts.inc({ result });
    this.metrics.duration.observe(durationMs / 1000);
    this.metrics.lateness.observe(Math.max(0, latenessMs) / 1000);
    this.activity.attempts++;
    if (error) this.activity.failedAttempts++;

    const { tenant, id, reference } = accepted.request;
    const line = {
      tenant,
      id,
      reference,
      webhookId: webhookIdOf(key),
      host: state.host,
      round: attempt.round,
      attempt: attempt.number,
      result,
      statusCode,
      detail: statusCode === undefined ? attempt.detail : undefined,
      durationMs,
      latenessMs,
      status: state.status,
      nextAttemptAt: error && state.dueAt !== undefined ? new Date(state.dueAt).toISOString() : undefined,
      traceId: accepted.traceparent?.slice(3, 35),
    };
    fastInfo(this.logger, line, 'attempt');
  }

  interrupted({ accepted: { request }, state }: AcceptedCallback, detail: string): void {
    this.metrics.interruptions.inc();
    this.logger.warn({ tenant: request.tenant, id: request.id, host: state.host, detail }, 'attempt put off');
  }

  ended({ status, reason, tenant, id, reference, host, round, attempts }: Outcome): void {
    this.metrics.outcomes.inc({ status, reason: reason ?? '' });
    if (status === 'delivered') this.activity.delivered++;
    if (status !== 'failed' && status !== 'expired') return;
    this.activity.failed++;
    this.logger.warn({ tenant, id, reference, host, status, reason, round, attempts }, 'callback not delivered');
  }

  rejected({ reason, message, tenant, id }: Rejection, { source, topic, partition, offset }: RecordPosition): void {
    this.metrics.outcomes.inc({ status: 'rejected', reason });
    this.activity.rejected++;
    const position = { source, topic: source ? topic : `${this.settings.topicPrefix}.${topic}`, partition, offset };
    this.logger.warn({ tenant, id, reason, detail: message, ...position }, 'record rejected');
  }

  reconciled(count: number): void {
    this.metrics.reconciled.inc(count);
    this.logger.warn({ count }, 'replaced missing tickets');
  }

  /** Kafka deleted records of this topic before they were read. `topic` is its name without the prefix. */
  lostRecords(topic: string, count: number): void {
    this.metrics.countLostRecords(topic, count);
    this.logger.error({ topic: `${this.settings.topicPrefix}.${topic}`, count }, 'records were lost unread');
  }

  sourceRecords({ name }: Source, result: RecordResult, count: number): void {
    this.metrics.sourceRecords.inc({ source: name, result }, count);
  }

  lostSourceRecords({ name: source, topic }: Source, count: number): void {
    this.metrics.lostRecords.inc({ topic, source }, count);
    this.logger.error({ source, topic, count }, 'records were lost unread');
  }

  failed(error: unknown): void {
    this.metrics.errors.inc();
    this.logger.error({ err: error }, 'unexpected error');
  }
}
