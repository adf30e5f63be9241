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
import { z } from 'zod';
import type { Merchant } from '../../../domain/access/portal-session.js';
import type { Precondition } from '../../../tenants/changes/precondition.js';
import { EtagInterceptor } from '../../tenants/etag.interceptor.js';
import { finishRotationSchema, rotationHeaders } from '../../tenants/rotation.schemas.js';
import { nameListQuery, preconditionHeaders, STALE } from '../../tenants/tenants.schemas.js';
import { PortalOperation } from '../portal-operation.js';
import { CallingMerchant } from '../sessions/session.guard.js';
import {
  type EndpointChange,
  endpointChangeSchema,
  type EndpointPage,
  endpointPageSchema,
  endpointSchema,
  type EndpointView,
  nameParams,
  type NewSecretView,
  newSecretSchema,
  type TestBody,
  type TestReceipt,
  testReceiptSchema,
  testSchema,
} from './endpoints.schemas.js';
import { PortalEndpointsService } from './endpoints.service.js';
import { TestSender } from './test-sender.js';

const MISSING = { 404: 'The tenant has no such endpoint' };
const HELD = { ...MISSING, 403: 'The session may only read, or the platform has paused the endpoint' };
const WRITE = {
  portalSession: 'write',
  params: nameParams,
  replies: { 200: endpointSchema },
  problems: MISSING,
} as const;
const CHANGE = { ...WRITE, headers: preconditionHeaders, body: endpointChangeSchema };

@Controller('portal/v1/endpoints')
@UseInterceptors(EtagInterceptor)
export class PortalEndpointsController {
  constructor(
    @Inject(PortalEndpointsService) private readonly endpoints: PortalEndpointsService,
    @Inject(TestSender) private readonly tests: TestSender,
  ) {}

  @Get()
  @PortalOperation({
    id: 'portalListEndpoints',
    summary: 'List the endpoints with their health',
    portalSession: 'read',
    query: nameListQuery.pick({ cursor: true }),
    replies: { 200: endpointPageSchema },
  })
  list(@CallingMerchant() merchant: Merchant, @Query('cursor') cursor?: string): Promise<EndpointPage> {
    return this.endpoints.list(merchant, cursor);
  }

  @Get(':name')
  @PortalOperation({ ...WRITE, id: 'portalGetEndpoint', summary: 'Show an endpoint', portalSession: 'read' })
  get(@CallingMerchant() merchant: Merchant, @Param('name') name: string): Promise<EndpointView> {
    return this.endpoints.get(merchant, name);
  }

  @Put(':name')
  @PortalOperation({
    ...CHANGE,
    id: 'portalPutEndpoint',
    summary: 'Add an endpoint, or replace what a merchant may set of it',
    problems: STALE,
  })
  put(
    @CallingMerchant() merchant: Merchant,
    @Param('name') name: string,
    @Body() change: EndpointChange,
    @Headers() precondition: Precondition,
  ): Promise<EndpointView> {
    return this.endpoints.put(merchant, name, change, precondition);
  }

  @Patch(':name')
  @PortalOperation({
    ...CHANGE,
    id: 'portalPatchEndpoint',
    summary: "Change some of an endpoint's settings",
    problems: { ...MISSING, ...STALE },
  })
  patch(
    @CallingMerchant() merchant: Merchant,
    @Param('name') name: string,
    @Body() change: EndpointChange,
    @Headers() precondition: Precondition,
  ): Promise<EndpointView> {
    return this.endpoints.patch(merchant, name, change, precondition);
  }

  @Delete(':name')
  @HttpCode(204)
  @PortalOperation({
    ...WRITE,
    id: 'portalDeleteEndpoint',
    summary: 'Remove an endpoint',
    replies: { 204: null },
    problems: HELD,
  })
  remove(@CallingMerchant() merchant: Merchant, @Param('name') name: string): Promise<void> {
    return this.endpoints.remove(merchant, name);
  }

  @Post(':name/pause')
  @HttpCode(200)
  @PortalOperation({ ...WRITE, id: 'portalPauseEndpoint', summary: 'Pause an endpoint' })
  pause(@CallingMerchant() merchant: Merchant, @Param('name') name: string): Promise<EndpointView> {
    return this.endpoints.pause(merchant, name);
  }

  @Post(':name/resume')
  @HttpCode(200)
  @PortalOperation({
    ...WRITE,
    id: 'portalResumeEndpoint',
    summary: 'Resume a paused or disabled endpoint',
    problems: HELD,
  })
  resume(@CallingMerchant() merchant: Merchant, @Param('name') name: string): Promise<EndpointView> {
    return this.endpoints.resume(merchant, name);
  }

  @Post(':name/test')
  @HttpCode(202)
  @PortalOperation({
    ...WRITE,
    id: 'portalTestEndpoint',
    summary: "Send an event type's example, with one attempt",
    body: testSchema,
    replies: { 202: testReceiptSchema },
    problems: { ...MISSING, 409: 'It is paused' },
  })
  test(
    @CallingMerchant() merchant: Merchant,
    @Param('name') name: string,
    @Body() { type }: TestBody,
  ): Promise<TestReceipt> {
    return this.tests.send(merchant, name, type);
  }

  @Post(':name/rotate-secret')
  @HttpCode(200)
  @PortalOperation({
    ...WRITE,
    id: 'portalRotateSecret',
    summary: 'Add a new signing secret, and keep the others',
    headers: rotationHeaders.pick({ 'idempotency-key': true }),
    body: z.strictObject({}, 'is not accepted; the secret is always generated'),
    replies: { 200: newSecretSchema },
    problems: { ...MISSING, 409: 'There are 8 secrets already' },
  })
  rotateSecret(
    @CallingMerchant() merchant: Merchant,
    @Param('name') name: string,
    @Headers('idempotency-key') idempotencyKey?: string,
  ): Promise<NewSecretView> {
    return this.endpoints.rotateSecret(merchant, name, idempotencyKey);
  }

  @Post(':name/rotate-secret/finish')
  @HttpCode(200)
  @PortalOperation({
    ...WRITE,
    id: 'portalFinishRotation',
    summary: 'Remove every signing secret but one',
    body: finishRotationSchema,
    problems: { ...MISSING, 409: 'There is no such secret' },
  })
  finishRotation(
    @CallingMerchant() merchant: Merchant,
    @Param('name') name: string,
    @Body('fingerprint') fingerprint?: string,
  ): Promise<EndpointView> {
    return this.endpoints.finishRotation(merchant, name, fingerprint);
  }
}
