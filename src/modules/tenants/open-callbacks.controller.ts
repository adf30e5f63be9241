import { Controller, Get, Inject, Param } from '@nestjs/common';
import { Operation, type OperationSpec } from '../../api/operation.js';
import type { Addressee } from '../../domain/ports.js';
import { endpointParams, openCallbacksSchema, type OpenCallbacksView, tenantParams } from './tenants.schemas.js';
import { TenantsService } from './tenants.service.js';

const COUNT = { scope: 'read', replies: { 200: openCallbacksSchema } } satisfies Partial<OperationSpec>;

/** What a pause would hold, and a removal would end. */
@Controller('v1/tenants/:tenant')
export class OpenCallbacksController {
  constructor(@Inject(TenantsService) private readonly tenants: TenantsService) {}

  @Get('open-callbacks')
  @Operation({ ...COUNT, id: 'countTenantCallbacks', summary: "Count a tenant's open callbacks", params: tenantParams })
  ofTenant(@Param() addressee: Addressee): Promise<OpenCallbacksView> {
    return this.tenants.countOpen(addressee);
  }

  @Get('endpoints/:endpoint/open-callbacks')
  @Operation({
    ...COUNT,
    id: 'countEndpointCallbacks',
    summary: "Count an endpoint's open callbacks",
    params: endpointParams,
  })
  ofEndpoint(@Param() addressee: Addressee): Promise<OpenCallbacksView> {
    return this.tenants.countOpen(addressee);
  }
}
