import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Commander } from './commander.js';
import { CallbacksController } from './controllers/callbacks.js';
import { ConsoleController } from './controllers/console.js';
import { EndpointsController } from './controllers/endpoints.js';
import { OpenApiController } from './controllers/openapi.js';
import { OverviewController } from './controllers/overview.js';
import { ReplaysController } from './controllers/replays.js';
import { SetupController } from './controllers/setup.js';
import { TenantsController } from './controllers/tenants.js';
import { DestinationList } from './destination-list.js';
import { Intake } from './intake.js';
import { Registrations } from './registrations.js';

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
