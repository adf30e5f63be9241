import {
  Body,
  Controller,
  Delete,
  Get,
  Headers,
  HttpCode,
  Inject,
  Param,
  Patch,
  Post,
  Put,
  Query,
  UseInterceptors,
} from '@nestjs/common';
import { Caller } from '../../api/caller.js';
import type { Principal } from '../../domain/access/principal.js';
import type { Addressee } from '../../domain/ports.js';
import { type Change, tenantChangeSchema } from '../../tenants/changes/schema.js';
import { Operation } from '../../api/operation.js';
import type { Precondition } from '../../tenants/changes/precondition.js';
import { EtagInterceptor } from './etag.interceptor.js';
import { TenantsService } from './tenants.service.js';
import {
  type NameListQuery,
  nameListQuery,
  preconditionHeaders,
  STALE,
  type TenantPage,
  tenantPageSchema,
  tenantParams,
  tenantSchema,
  type TenantView,
} from './tenants.schemas.js';
import { tenantView } from './tenants.views.js';

const BY_NAME = { params: tenantParams, replies: { 200: tenantSchema } };
const EXISTING = { ...BY_NAME, problems: { 404: 'The tenant is not registered' } };
const WRITE = { ...BY_NAME, headers: preconditionHeaders, problems: STALE };
const WRITE_EXISTING = { ...WRITE, problems: { ...EXISTING.problems, ...STALE } };

@Controller('v1/tenants')
@UseInterceptors(EtagInterceptor)
export class TenantsController {
  constructor(@Inject(TenantsService) private readonly tenants: TenantsService) {}

  @Get()
  @Operation({
    id: 'listTenants',
    summary: 'List the registered tenants, by name',
    scope: 'read',
    query: nameListQuery,
    replies: { 200: tenantPageSchema },
  })
  async list(@Query() query: NameListQuery): Promise<TenantPage> {
    const { items, next } = await this.tenants.list(query);
    return { items: items.map(tenantView), next };
  }

  @Get(':tenant')
  @Operation({ ...EXISTING, id: 'getTenant', summary: 'Show a tenant', scope: 'read' })
  async get(@Param() addressee: Addressee): Promise<TenantView> {
    return tenantView(await this.tenants.get(addressee));
  }

  @Put(':tenant')
  @Operation({
    ...WRITE,
    id: 'putTenant',
    summary: 'Register a tenant, or replace its settings',
    description: 'A setting that is left out is removed, but a secret is kept until it is written as `null`.',
    scope: 'admin',
    body: tenantChangeSchema,
  })
  async put(
    @Caller() caller: Principal,
    @Param() addressee: Addressee,
    @Body() change: Change,
    @Headers() precondition: Precondition,
  ): Promise<TenantView> {
    return tenantView(await this.tenants.put(caller, addressee, change, precondition));
  }

  @Patch(':tenant')
  @Operation({
    ...WRITE_EXISTING,
    id: 'patchTenant',
    summary: "Change some of a tenant's settings",
    description: 'A JSON merge patch: what is left out stays, and `null` removes.',
    scope: 'admin',
    body: tenantChangeSchema,
  })
  async patch(
    @Caller() caller: Principal,
    @Param() addressee: Addressee,
    @Body() change: Change,
    @Headers() precondition: Precondition,
  ): Promise<TenantView> {
    return tenantView(await this.tenants.patch(caller, addressee, change, precondition));
  }

  @Delete(':tenant')
  @HttpCode(204)
  @Operation({
    ...WRITE_EXISTING,
    id: 'deleteTenant',
    summary: 'Remove a tenant and its endpoints',
    description: 'Its open callbacks fail as `tenant_removed`, and none of its callbacks can be sent again.',
    scope: 'admin',
    replies: { 204: null },
  })
  remove(
    @Caller() caller: Principal,
    @Param() addressee: Addressee,
    @Headers() precondition: Precondition,
  ): Promise<void> {
    return this.tenants.remove(caller, addressee, precondition);
  }

  @Post(':tenant/pause')
  @HttpCode(200)
  @Operation({
    ...WRITE,
    id: 'pauseTenant',
    summary: 'Pause a tenant',
    description: 'Its callbacks wait, and spend no attempt. A tenant that is not registered becomes so.',
    scope: 'operate',
  })
  async pause(
    @Caller() caller: Principal,
    @Param() addressee: Addressee,
    @Headers() precondition: Precondition,
  ): Promise<TenantView> {
    return tenantView(await this.tenants.setPaused(caller, addressee, true, precondition));
  }

  @Post(':tenant/resume')
  @HttpCode(200)
  @Operation({ ...WRITE_EXISTING, id: 'resumeTenant', summary: 'Resume a tenant', scope: 'operate' })
  async resume(
    @Caller() caller: Principal,
    @Param() addressee: Addressee,
    @Headers() precondition: Precondition,
  ): Promise<TenantView> {
    return tenantView(await this.tenants.setPaused(caller, addressee, false, precondition));
  }
}
