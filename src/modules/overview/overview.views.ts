import { TIERS, tierTopic } from '../../domain/scheduling/tiers.js';
import type { Settings } from '../../config/settings.js';
import { COMMAND, fullName, REQUESTED } from '../../kafka/topic-plan.js';
import type { WorkerReport } from '../../mongo/collections/workers.js';
import { iso } from '../../api/fields.js';
import type { ActivityView, TiersView, TopicView } from './overview.schemas.js';
import type { ActivitySeries } from './overview.service.js';

export function tiersView(
  settings: Pick<Settings, 'topicPrefix'>,
  lags: { topic: string; lag: number }[],
  reports: WorkerReport[],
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
    workers: reports.length,
  };
}

export function activityView({ periods, stepMs }: ActivitySeries): ActivityView {
  return { items: periods.map((period) => ({ ...period, at: iso(period.at) })), stepSeconds: stepMs / 1000 };
}
