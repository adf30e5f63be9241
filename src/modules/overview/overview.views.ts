import { TIERS, tierTopic } from '../../domain/scheduling/tiers.js';
import type { Settings } from '../../config/settings.js';
import type { SourceLag } from '../../kafka/sources/source-lags.js';
import { COMMAND, fullName, REQUESTED } from '../../kafka/topic-plan.js';
import type { WorkerReport } from '../../mongo/collections/workers.js';
import { iso } from '../../api/fields.js';
import type { ActivityView, SourceView, TiersView, TopicView } from './overview.schemas.js';
import type { ActivitySeries } from './overview.service.js';

export function tiersView(
  settings: Pick<Settings, 'topicPrefix'>,
  lags: { topic: string; lag: number }[],
  reports: WorkerReport[],
  sourceLags: SourceLag[],
): TiersView {
  const overdue = reports.flatMap((report) => report.overdue);
  const topicView = (name: string): TopicView => {
    const seconds = overdue.filter(({ topic }) => topic === name).map((each) => each.seconds);
    return {
      topic: fullName(settings, name),
      waiting: lags.find(({ topic }) => topic === name)?.lag ?? 0,
      overdueSeconds: seconds.length > 0 ? Math.max(...seconds) : null,
    };
  };
  return {
    items: TIERS.map((tier) => ({ tier: tier.name, seconds: tier.ms / 1000, ...topicView(tierTopic(tier)) })),
    requested: topicView(REQUESTED),
    commands: topicView(COMMAND),
    sources: sourceLags.map((source) => sourceView(source, reports)),
    workers: reports.length,
  };
}

function sourceView({ name, topic, lag, problem }: SourceLag, reports: WorkerReport[]): SourceView {
  const statuses = reports.flatMap((report) => report.sources ?? []).filter((status) => status.name === name);
  const isUnknownToWorkers = reports.length > 0 && statuses.length === 0;
  return {
    name,
    topic,
    waiting: lag ?? null,
    overdueSeconds: statuses.length > 0 ? Math.max(...statuses.map((status) => status.overdueSeconds)) : null,
    problem: isUnknownToWorkers
      ? 'no worker has it in its callbackd.yaml; restart the workers with this file'
      : (statuses.find((status) => status.problem)?.problem ?? (statuses.length === 0 ? problem : undefined) ?? null),
  };
}

export function activityView({ periods, stepMs }: ActivitySeries): ActivityView {
  return { items: periods.map((period) => ({ ...period, at: iso(period.at) })), stepSeconds: stepMs / 1000 };
}
