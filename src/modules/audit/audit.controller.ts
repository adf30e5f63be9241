import { Controller, Get, Inject, Query } from '@nestjs/common';
import { iso } from '../../api/fields.js';
import { Operation } from '../../api/operation.js';
import type { AuditEntry } from '../../domain/access/audit.js';
import { type AuditEntryView, type AuditPage, auditPageSchema, type AuditQuery, auditQuery } from './audit.schemas.js';
import { AuditService } from './audit.service.js';

@Controller('v1/audit')
export class AuditController {
  constructor(@Inject(AuditService) private readonly audit: AuditService) {}

  @Get()
  @Operation({
    id: 'listAuditEntries',
    summary: 'Who changed what, newest first',
    scope: 'read',
    query: auditQuery,
    replies: { 200: auditPageSchema },
  })
  async list(@Query() { limit, cursor, ...filter }: AuditQuery): Promise<AuditPage> {
    const { items, next } = await this.audit.list(filter, { limit, cursor });
    return { items: items.map(entryView), next };
  }
}

function entryView({ id, at, actor, action, tenant, target, changes = {}, confirmed }: AuditEntry): AuditEntryView {
  return { id, at: iso(at), actor, action, tenant: tenant ?? null, target: target ?? null, changes, confirmed };
}
