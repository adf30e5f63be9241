import { Module } from '@nestjs/common';
import { EndpointsController } from './tenants-endpoints.controller.js';
import { TenantsController } from './tenants.controller.js';
import { TenantsService } from './tenants.service.js';

@Module({ controllers: [TenantsController, EndpointsController], providers: [TenantsService] })
export class TenantsModule {}
