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
import { type Change, endpointChangeSchema } from '../../tenants/changes/schema.js';
import { Operation } from '../../api/operation.js';
import type { Precondition } from '../../tenants/changes/precondition.js';
import { EtagInterceptor } from './etag.interceptor.js';
import { TenantsService } from './tenants.service.js';
import {
  type EndpointPage,
  endpointPageSchema,
  endpointParams,
  endpointSchema,
  type EndpointView,
  type NameListQuery,
  nameListQuery,
  preconditionHeaders,
  STALE,
  tenantParams,
} from './tenants.schemas.js';
import { endpointView } from './tenants.views.js';

const BY_NAME = { params: endpointParams, replies: { 200: endpointSchema } };
const EXISTING = { ...BY_NAME, problems: { 404: 'The tenant has no such endpoint' } };
const WRITE = { ...BY_NAME, headers: preconditionHeaders, problems: STALE };
const WRITE_EXISTING = { ...WRITE, problems: { ...EXISTING.problems, ...STALE } };

@Controller('v1/tenants/:tenant/endpoints')
@UseInterceptors(EtagInterceptor)
export class EndpointsController {
  constructor(@Inject(TenantsService) private readonly tenants: TenantsService) {}

  @Get()
  @Operation({
    id: 'listEndpoints',
    summary: 'List the endpoints of a tenant, by name',
    scope: 'read',
    params: tenantParams,
    query: nameListQuery,
    replies: { 200: endpointPageSchema },
  })
  async list(@Param() { tenant }: Addressee, @Query() query: NameListQuery): Promise<EndpointPage> {
    const { items, next } = await this.tenants.listEndpoints(tenant, query);
    return { items: items.map(endpointView), next };
  }

  @Get(':endpoint')
  @Operation({ ...EXISTING, id: 'getEndpoint', summary: 'Show an endpoint', scope: 'read' })
  async get(@Param() addressee: Addressee): Promise<EndpointView> {
    return endpointView(await this.tenants.get(addressee));
  }

  @Put(':endpoint')
  @Operation({
    ...WRITE,
    id: 'putEndpoint',
    summary: 'Register an endpoint, or replace its settings',
    description: 'A setting that is left out is removed, but a secret is kept until it is written as `null`.',
    scope: 'admin',
    body: endpointChangeSchema,
  })
  async put(
    @Caller() caller: Principal,
    @Param() addressee: Addressee,
    @Body() change: Change,
    @Headers() precondition: Precondition,
  ): Promise<EndpointView> {
    return endpointView(await this.tenants.put(caller, addressee, change, precondition));
  }

  @Patch(':endpoint')
  @Operation({
    ...WRITE_EXISTING,
    id: 'patchEndpoint',
    summary: "Change some of an endpoint's settings",
    description: 'A JSON merge patch: what is left out stays, and `null` removes.',
    scope: 'admin',
    body: endpointChangeSchema,
  })
  async patch(
    @Caller() caller: Principal,
    @Param() addressee: Addressee,
    @Body() change: Change,
    @Headers() precondition: Precondition,
  ): Promise<EndpointView> {
    return endpointView(await this.tenants.patch(caller, addressee, change, precondition));
  }

  @Delete(':endpoint')
  @HttpCode(204)
  @Operation({
    ...WRITE_EXISTING,
    id: 'deleteEndpoint',
    summary: 'Remove an endpoint',
    description: 'Callbacks that wait for a removed endpoint fail as `endpoint_removed` when they fall due.',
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

  @Post(':endpoint/pause')
  @HttpCode(200)
  @Operation({
    ...WRITE_EXISTING,
    id: 'pauseEndpoint',
    summary: 'Pause an endpoint',
    description: 'Its callbacks wait, and spend no attempt.',
    scope: 'operate',
  })
  async pause(
    @Caller() caller: Principal,
    @Param() addressee: Addressee,
    @Headers() precondition: Precondition,
  ): Promise<EndpointView> {
    return endpointView(await this.tenants.setPaused(caller, addressee, true, precondition));
  }

  @Post(':endpoint/resume')
  @HttpCode(200)
  @Operation({ ...WRITE_EXISTING, id: 'resumeEndpoint', summary: 'Resume an endpoint', scope: 'operate' })
  async resume(
    @Caller() caller: Principal,
    @Param() addressee: Addressee,
    @Headers() precondition: Precondition,
  ): Promise<EndpointView> {
    return endpointView(await this.tenants.setPaused(caller, addressee, false, precondition));
  }
}
