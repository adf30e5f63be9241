import { Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Commander } from './commander.js';
import { CallbacksController } from './controllers/callbacks.js';
import { ConsoleController } from './controllers/console.js';
import { OpenApiController } from './controllers/openapi.js';
import { OverviewController } from './controllers/overview.js';
import { ReplaysController } from './controllers/replays.js';
import { SetupController } from './controllers/setup.js';
import { Intake } from './intake.js';
import { TenantsModule } from './tenants.module.js';

/** `/v1`, its OpenAPI document and the console. */
@Module({
  imports: [DiscoveryModule, TenantsModule],
  controllers: [
    CallbacksController,
    ReplaysController,
    OverviewController,
    SetupController,
    OpenApiController,
    ConsoleController,
  ],
  providers: [Intake, Commander],
})
export class ApiModule {}
