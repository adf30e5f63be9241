import { Module } from '@nestjs/common';
import { OverviewController } from './overview.controller.js';
import { OverviewService } from './overview.service.js';
import { StoresController } from './stores.controller.js';
import { StoresService } from './stores.service.js';

/** `/v1/tiers`, `/v1/activity` and `/statusz`: how delivery as a whole is doing. */
@Module({ controllers: [OverviewController, StoresController], providers: [OverviewService, StoresService] })
export class OverviewModule {}
