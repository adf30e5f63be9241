import { Module } from '@nestjs/common';
import { OverviewController } from './overview.controller.js';
import { OverviewService } from './overview.service.js';

/** `/v1/tiers` and `/v1/activity`: how delivery as a whole is doing. */
@Module({ controllers: [OverviewController], providers: [OverviewService] })
export class OverviewModule {}
