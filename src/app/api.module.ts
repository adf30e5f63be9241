import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Commander } from '../modules/callbacks/commands.service.js';
import { CallbacksController } from '../modules/callbacks/callbacks.controller.js';
import { ConsoleController } from '../modules/console/console.controller.js';
import { EndpointsController } from '../modules/tenants/endpoints.controller.js';
import { OpenApiController } from '../modules/openapi/openapi.controller.js';
import { OverviewController } from '../modules/overview/overview.controller.js';
import { ReplaysController } from '../modules/replays/replays.controller.js';
import { SetupController } from '../modules/policies/policies.controller.js';
import { TenantsController } from '../modules/tenants/tenants.controller.js';
import { DestinationList } from '../modules/destinations/destinations.service.js';
import { Intake } from '../modules/callbacks/requests.service.js';
import { Registrations } from '../modules/tenants/tenants.service.js';

/** `/v1`, its OpenAPI document and the console. */
@Module({
  imports: [DiscoveryModule],
  controllers: [
    CallbacksController,
    ReplaysController,
    OverviewController,
    SetupController,
    OpenApiController,
    TenantsController,
    EndpointsController,
    ConsoleController,
  ],
  providers: [Intake, Commander, Registrations, DestinationList],
})
export class ApiModule {}
