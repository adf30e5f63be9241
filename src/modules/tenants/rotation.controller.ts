import { Body, Controller, Headers, HttpCode, Inject, Param, Post, UseInterceptors } from '@nestjs/common';
import { Operation, type OperationSpec } from '../../api/operation.js';
import { Caller } from '../../api/caller.js';
import type { Principal } from '../../domain/access/principal.js';
import type { Addressee } from '../../domain/ports.js';
import type { Precondition } from '../../tenants/changes/precondition.js';
import { EtagInterceptor } from './etag.interceptor.js';
import {
  type FinishRotation,
  finishRotationSchema,
  type NewSecretView,
  newSecretSchema,
  type RotationBody,
  type RotationHeaders,
  rotationHeaders,
  rotationSchema,
} from './rotation.schemas.js';
import {
  endpointParams,
  endpointSchema,
  type EndpointView,
  preconditionHeaders,
  STALE,
  tenantParams,
  tenantSchema,
  type TenantView,
} from './tenants.schemas.js';
import { TenantsService } from './tenants.service.js';
import { endpointView, newSecretView, tenantView } from './tenants.views.js';

const MISSING = { 404: 'There is no such tenant or endpoint' };
const START = {
  description:
    'Adds a signing secret, and keeps the others. It signs at once where the scheme carries several signatures, and ' +
    'otherwise only when the rotation is finished. An endpoint that uses its tenant’s signing first gets a copy of it.',
  scope: 'admin',
  headers: rotationHeaders,
  body: rotationSchema,
  replies: { 200: newSecretSchema },
  problems: { ...MISSING, ...STALE, 409: 'There are 8 secrets already' },
} satisfies Partial<OperationSpec>;
const FINISH = {
  description: 'Removes every signing secret but one, which then signs.',
  scope: 'admin',
  headers: preconditionHeaders,
  body: finishRotationSchema,
  problems: { ...MISSING, ...STALE, 409: 'There is no such secret' },
} satisfies Partial<OperationSpec>;

@Controller('v1/tenants/:tenant')
@UseInterceptors(EtagInterceptor)
export class RotationController {
  constructor(@Inject(TenantsService) private readonly tenants: TenantsService) {}

  @Post('rotate-secret')
  @HttpCode(200)
  @Operation({
    ...START,
    id: 'rotateTenantSecret',
    summary: "Start to rotate a tenant's signing secret",
    params: tenantParams,
  })
  async rotateTenant(
    @Caller() caller: Principal,
    @Param() addressee: Addressee,
    @Body() body: RotationBody,
    @Headers() headers: RotationHeaders,
  ): Promise<NewSecretView> {
    return newSecretView(
      await this.tenants.rotateSecret(caller, addressee, { ...body, id: headers['idempotency-key'] }, headers),
    );
  }

  @Post('endpoints/:endpoint/rotate-secret')
  @HttpCode(200)
  @Operation({
    ...START,
    id: 'rotateEndpointSecret',
    summary: "Start to rotate an endpoint's signing secret",
    params: endpointParams,
  })
  async rotateEndpoint(
    @Caller() caller: Principal,
    @Param() addressee: Addressee,
    @Body() body: RotationBody,
    @Headers() headers: RotationHeaders,
  ): Promise<NewSecretView> {
    return newSecretView(
      await this.tenants.rotateSecret(caller, addressee, { ...body, id: headers['idempotency-key'] }, headers),
    );
  }

  @Post('rotate-secret/finish')
  @HttpCode(200)
  @Operation({
    ...FINISH,
    id: 'finishTenantRotation',
    summary: "Finish the rotation of a tenant's signing secret",
    params: tenantParams,
    replies: { 200: tenantSchema },
  })
  async finishTenant(
    @Caller() caller: Principal,
    @Param() addressee: Addressee,
    @Body() { fingerprint }: FinishRotation,
    @Headers() precondition: Precondition,
  ): Promise<TenantView> {
    return tenantView(await this.tenants.finishRotation(caller, addressee, fingerprint, precondition));
  }

  @Post('endpoints/:endpoint/rotate-secret/finish')
  @HttpCode(200)
  @Operation({
    ...FINISH,
    id: 'finishEndpointRotation',
    summary: "Finish the rotation of an endpoint's signing secret",
    params: endpointParams,
    replies: { 200: endpointSchema },
  })
  async finishEndpoint(
    @Caller() caller: Principal,
    @Param() addressee: Addressee,
    @Body() { fingerprint }: FinishRotation,
    @Headers() precondition: Precondition,
  ): Promise<EndpointView> {
    return endpointView(await this.tenants.finishRotation(caller, addressee, fingerprint, precondition));
  }
}
