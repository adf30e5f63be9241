import { Module } from '@nestjs/common';
import { EndpointsController } from './endpoints.controller.js';
import { RotationController } from './rotation.controller.js';
import { TenantsController } from './tenants.controller.js';
import { TenantsService } from './tenants.service.js';

/** `/v1/tenants`: tenants and their endpoints. */
@Module({
  controllers: [TenantsController, EndpointsController, RotationController],
  providers: [TenantsService],
  exports: [TenantsService],
})
export class TenantsModule {}
