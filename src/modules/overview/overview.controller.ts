import { Controller, Get, Inject, Query } from '@nestjs/common';
import { Operation } from '../../api/operation.js';
import type { Settings } from '../../config/settings.js';
import { SETTINGS } from '../infrastructure/config.module.js';
import {
  activityQuery,
  activitySchema,
  type ActivityView,
  type ActivityWindow,
  tiersSchema,
  type TiersView,
} from './overview.schemas.js';
import { OverviewService } from './overview.service.js';
import { activityView, tiersView } from './overview.views.js';

@Controller('v1')
export class OverviewController {
  constructor(
    @Inject(OverviewService) private readonly overview: OverviewService,
    @Inject(SETTINGS) private readonly settings: Settings,
  ) {}

  @Get('tiers')
  @Operation({
    id: 'listTiers',
    summary: 'What waits and what is overdue, in each tier',
    scope: 'read',
    replies: { 200: tiersSchema },
  })
  async tiers(): Promise<TiersView> {
    const { lags, reports, sourceLags } = await this.overview.topics();
    return tiersView(this.settings, lags, reports, sourceLags);
  }

  @Get('activity')
  @Operation({
    id: 'getActivity',
    summary: 'Deliveries and failures over time, oldest first',
    scope: 'read',
    query: activityQuery,
    replies: { 200: activitySchema },
  })
  async activity(@Query('window') window: ActivityWindow): Promise<ActivityView> {
    return activityView(await this.overview.activity(window));
  }
}
