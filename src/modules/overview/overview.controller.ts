import { Controller, Get, Inject, Query } from '@nestjs/common';
import type { z } from 'zod';
import { HOUR, MINUTE, SECOND } from '../../domain/text/duration.js';
import type { Settings } from '../../config/settings.js';
import { Cluster } from '../../kafka/cluster.js';
import { explain } from '../../kafka/errors.js';
import { ActivityStore } from '../../mongo/collections/activity.js';
import { Mongo } from '../../mongo/mongo.js';
import { searchRejections } from '../../mongo/search/rejections.js';
import { WorkerStore } from '../../mongo/collections/workers.js';
import { DestinationList } from '../destinations/destinations.service.js';
import {
  type DestinationPage,
  destinationPageSchema,
  destinationsQuery,
} from '../destinations/destinations.schemas.js';
import { Operation } from '../../api/operation.js';
import { Problem } from '../../api/problem.js';
import {
  activityQuery,
  activitySchema,
  type ActivityView,
  type ActivityWindow,
  tiersSchema,
  type TiersView,
} from './overview.schemas.js';
import { type RejectionPage, rejectionPageSchema, rejectionsQuery } from '../rejections/rejections.schemas.js';
import { SETTINGS } from '../../api/tokens.js';
import { rejectionView } from '../rejections/rejections.views.js';
import { tiersView } from './overview.views.js';
import { iso } from '../../api/views/time.js';

const PERIODS: Record<ActivityWindow, [stepMs: number, count: number]> = {
  '15m': [10 * SECOND, 90],
  '1h': [MINUTE, 60],
  '6h': [5 * MINUTE, 72],
  '24h': [20 * MINUTE, 72],
  '7d': [2 * HOUR, 84],
};

@Controller('v1')
export class OverviewController {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(Cluster) private readonly cluster: Cluster,
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(WorkerStore) private readonly workers: WorkerStore,
    @Inject(ActivityStore) private readonly activity: ActivityStore,
    @Inject(DestinationList) private readonly destinationList: DestinationList,
  ) {}

  @Get('tiers')
  @Operation({
    id: 'listTiers',
    summary: 'What waits and what is overdue, in each tier',
    scope: 'read',
    replies: { 200: tiersSchema },
  })
  async tiers(): Promise<TiersView> {
    const lags = this.cluster.lag().catch((error: unknown) => {
      throw new Problem(503, `Kafka is not answering: ${explain(error)}`);
    });
    return tiersView(this.settings, ...(await Promise.all([lags, this.workers.reports()])));
  }

  @Get('destinations')
  @Operation({
    id: 'listDestinations',
    summary: 'Every destination that is unwell, worst first, and then the busiest healthy ones',
    scope: 'read',
    query: destinationsQuery,
    replies: { 200: destinationPageSchema },
  })
  destinations(@Query() query: z.output<typeof destinationsQuery>): Promise<DestinationPage> {
    return this.destinationList.page(query);
  }

  @Get('rejections')
  @Operation({
    id: 'listRejections',
    summary: 'Records that were refused, newest first',
    scope: 'read',
    query: rejectionsQuery,
    replies: { 200: rejectionPageSchema },
  })
  async rejections(@Query() query: z.output<typeof rejectionsQuery>): Promise<RejectionPage> {
    const { items, next } = await searchRejections(this.mongo, query);
    return { items: items.map((item) => rejectionView(this.settings, item)), next };
  }

  @Get('activity')
  @Operation({
    id: 'getActivity',
    summary: 'Deliveries and failures over time, oldest first',
    scope: 'read',
    query: activityQuery,
    replies: { 200: activitySchema },
  })
  async series(@Query('window') window: ActivityWindow): Promise<ActivityView> {
    const [stepMs, count] = PERIODS[window];
    const periods = await this.activity.series(stepMs, count, Date.now());
    return { items: periods.map((period) => ({ ...period, at: iso(period.at) })), stepSeconds: stepMs / SECOND };
  }
}
