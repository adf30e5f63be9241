import { Module } from '@nestjs/common';
import { PortalSessionsController } from './sessions.controller.js';
import { PortalSessionsService } from './sessions.service.js';

/** `/v1/tenants/{tenant}/portal-sessions`. It belongs to the API, so the role `portal` can't make a session. */
@Module({ controllers: [PortalSessionsController], providers: [PortalSessionsService] })
export class PortalSessionsModule {}
