import { Body, Controller, Delete, HttpCode, Inject, Param, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { Caller } from '../../../api/caller.js';
import { Operation } from '../../../api/operation.js';
import type { Principal } from '../../../domain/access/principal.js';
import { tenantParams } from '../../tenants/tenants.schemas.js';
import {
  type CreatedSession,
  createdSessionSchema,
  type NewSession,
  newSessionSchema,
  sessionParams,
} from './sessions.schemas.js';
import { PortalSessionsService } from './sessions.service.js';

@Controller('v1/tenants/:tenant/portal-sessions')
export class PortalSessionsController {
  constructor(@Inject(PortalSessionsService) private readonly sessions: PortalSessionsService) {}

  @Post()
  @Operation({
    id: 'createPortalSession',
    summary: "Make a link to a tenant's portal",
    description: 'The tenant need not be registered.',
    scope: 'admin',
    params: tenantParams,
    body: newSessionSchema,
    replies: { 201: createdSessionSchema },
  })
  create(
    @Caller() caller: Principal,
    @Param('tenant') tenant: string,
    @Body() options: NewSession,
    @Req() { protocol, host }: FastifyRequest,
  ): Promise<CreatedSession> {
    return this.sessions.create(caller, tenant, options, `${protocol}://${host}`);
  }

  @Delete(':id')
  @HttpCode(204)
  @Operation({
    id: 'revokePortalSession',
    summary: 'Revoke a portal session',
    scope: 'admin',
    params: sessionParams,
    replies: { 204: null },
    problems: { 404: 'The tenant has no such session, or it has ended' },
  })
  revoke(@Caller() caller: Principal, @Param('tenant') tenant: string, @Param('id') id: string): Promise<void> {
    return this.sessions.revoke(caller, tenant, id);
  }

  @Delete()
  @HttpCode(204)
  @Operation({
    id: 'revokePortalSessions',
    summary: "Revoke all of a tenant's portal sessions",
    scope: 'admin',
    params: tenantParams,
    replies: { 204: null },
  })
  revokeAll(@Caller() caller: Principal, @Param('tenant') tenant: string): Promise<void> {
    return this.sessions.revoke(caller, tenant);
  }
}
