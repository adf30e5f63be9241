import { Body, Controller, Get, HttpCode, Inject, Post, Query } from '@nestjs/common';
import { parseJsonBody } from '../../api/body/json-body.js';
import { Caller } from '../../api/caller.js';
import { Operation } from '../../api/operation.js';
import { validated } from '../../api/validation.interceptor.js';
import type { Principal } from '../../domain/access/principal.js';
import { MAX_CALL_MIB, MAX_VALUES_PER_CALL } from '../../tenants/file/limits.js';
import {
  appliedSchema,
  type AppliedView,
  applySchema,
  type ExportQuery,
  exportQuery,
  type SettingsPage,
  settingsPageSchema,
} from './tenant-settings.schemas.js';
import { TenantSettingsService } from './tenant-settings.service.js';

@Controller('v1/tenant-settings')
export class TenantSettingsController {
  constructor(@Inject(TenantSettingsService) private readonly settings: TenantSettingsService) {}

  @Get()
  @Operation({
    id: 'exportTenants',
    summary: 'Export the settings of tenants with their endpoints, without secrets',
    scope: 'read',
    query: exportQuery,
    replies: { 200: settingsPageSchema },
    problems: { 404: 'The tenant is not registered' },
  })
  export(@Query() query: ExportQuery): Promise<SettingsPage> {
    return this.settings.export(query);
  }

  @Post()
  @HttpCode(200)
  @Operation({
    id: 'applyTenants',
    summary: 'Apply the settings of many tenants, and keep their secrets',
    description: 'If any item has a fault, nothing is changed, and the reply lists the faults.',
    scope: 'admin',
    body: applySchema,
    rawBody: true,
    bodyLimitMib: MAX_CALL_MIB,
    replies: { 200: appliedSchema },
    problems: { 409: 'Someone else changed one of the tenants meanwhile. The others have been applied' },
  })
  apply(@Caller() caller: Principal, @Body() bytes: Buffer): Promise<AppliedView> {
    return this.settings.apply(caller, validated(applySchema, parseJsonBody(bytes, MAX_VALUES_PER_CALL)));
  }
}
