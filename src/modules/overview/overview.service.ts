import { Inject, Injectable } from '@nestjs/common';
import { Problem } from '../../api/problem.js';
import type { Source } from '../../contract/sources/source.js';
import type { Activity } from '../../domain/callback/activity.js';
import { HOUR, MINUTE, SECOND } from '../../domain/text/duration.js';
import { Cluster } from '../../kafka/cluster.js';
import { explain } from '../../kafka/errors.js';
import { type SourceLag, SourceLags } from '../../kafka/sources/source-lags.js';
import { ActivityStore } from '../../mongo/collections/activity.js';
import { type WorkerReport, WorkerStore } from '../../mongo/collections/workers.js';
import { SOURCES } from '../infrastructure/config.module.js';
import type { ActivityWindow } from './overview.schemas.js';

/** How each window is divided into the periods of a chart. */
const PERIODS: Record<ActivityWindow, [stepMs: number, count: number]> = {
  '15m': [10 * SECOND, 90],
  '1h': [MINUTE, 60],
  '6h': [5 * MINUTE, 72],
  '24h': [20 * MINUTE, 72],
  '7d': [2 * HOUR, 84],
};

export interface ActivitySeries {
  /** Oldest first. `at` is when a period starts. */
  periods: (Activity & { at: number })[];
  stepMs: number;
}

@Injectable()
export class OverviewService {
  constructor(
    @Inject(Cluster) private readonly cluster: Cluster,
    @Inject(SourceLags) private readonly sourceLags: SourceLags,
    @Inject(SOURCES) private readonly sources: Source[],
    @Inject(WorkerStore) private readonly workers: WorkerStore,
    @Inject(ActivityStore) private readonly activityStore: ActivityStore,
  ) {}

  /** Each topic's lag comes from the brokers. How far it is overdue is in the workers' reports. */
  async topics(): Promise<{
    lags: { topic: string; lag: number }[];
    reports: WorkerReport[];
    sourceLags: SourceLag[];
  }> {
    const reading = this.cluster.lag().catch((error: unknown) => {
      throw new Problem(503, `Kafka is not answering: ${explain(error)}`);
    });
    const [lags, reports] = await Promise.all([reading, this.workers.reports()]);
    // An instance that only serves the API need not have been given the workers' callbackd.yaml.
    const known = [...this.sources, ...reports.flatMap((report) => report.sources ?? [])];
    const sources = [...new Map(known.map((source) => [source.name, source])).values()];
    return { lags, reports, sourceLags: await this.sourceLags.read(sources) };
  }

  async activity(window: ActivityWindow): Promise<ActivitySeries> {
    const [stepMs, count] = PERIODS[window];
    return { periods: await this.activityStore.series(stepMs, count, Date.now()), stepMs };
  }
}
