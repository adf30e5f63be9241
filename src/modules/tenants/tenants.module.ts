import { Module } from '@nestjs/common';
import { EndpointsController } from './endpoints.controller.js';
import { OpenCallbacksController } from './open-callbacks.controller.js';
import { RotationController } from './rotation.controller.js';
import { TenantSettingsController } from './tenant-settings.controller.js';
import { TenantSettingsService } from './tenant-settings.service.js';
import { TenantsController } from './tenants.controller.js';
import { TenantsService } from './tenants.service.js';

/** `/v1/tenants`: tenants and their endpoints. */
@Module({
  controllers: [
    TenantsController,
    EndpointsController,
    RotationController,
    OpenCallbacksController,
    TenantSettingsController,
  ],
  providers: [TenantsService, TenantSettingsService],
  exports: [TenantsService],
})
export class TenantsModule {}
