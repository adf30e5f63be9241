import { Controller, Get, Headers, Inject, Param, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Merchant } from '../../../domain/access/portal-session.js';
import { commandHeaders } from '../../callbacks/callbacks.schemas.js';
import { PortalOperation } from '../portal-operation.js';
import { CallingMerchant } from '../sessions/session.guard.js';
import {
  type CallbackPage,
  callbackPageSchema,
  callbackSchema,
  type CallbacksQuery,
  callbacksQuery,
  type CallbackView,
  idParams,
} from './callbacks.schemas.js';
import { PortalCallbacksService } from './callbacks.service.js';

const NOT_FOUND = { 404: 'The session sees no callback with this id' };

@Controller('portal/v1/callbacks')
export class PortalCallbacksController {
  constructor(@Inject(PortalCallbacksService) private readonly callbacks: PortalCallbacksService) {}

  @Get()
  @PortalOperation({
    id: 'portalListCallbacks',
    summary: 'Search the callbacks, newest first',
    portalSession: 'read',
    query: callbacksQuery,
    replies: { 200: callbackPageSchema },
  })
  list(@CallingMerchant() merchant: Merchant, @Query() query: CallbacksQuery): Promise<CallbackPage> {
    return this.callbacks.list(merchant, query);
  }

  @Get(':id')
  @PortalOperation({
    id: 'portalGetCallback',
    summary: 'A callback, with its attempts',
    portalSession: 'read',
    params: idParams,
    replies: { 200: callbackSchema },
    problems: NOT_FOUND,
  })
  get(@CallingMerchant() merchant: Merchant, @Param('id') id: string): Promise<CallbackView> {
    return this.callbacks.get(merchant, id);
  }

  @Post(':id/retry')
  @PortalOperation({
    id: 'portalRetryCallback',
    summary: 'Send a callback again',
    description: 'Answers 200 once a worker has applied it, or 202 if that takes over 2 s.',
    portalSession: 'write',
    params: idParams,
    headers: commandHeaders,
    body: z.strictObject({}, 'is not accepted; a callback is sent again as it is, to the same address'),
    replies: { 200: callbackSchema, 202: callbackSchema },
    problems: { ...NOT_FOUND, 409: 'It is neither retrying nor ended, or it is cancelled, erased or out of date' },
  })
  async retry(
    @CallingMerchant() merchant: Merchant,
    @Param('id') id: string,
    @Headers('idempotency-key') idempotencyKey: string | undefined,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<CallbackView> {
    const { isApplied, callback } = await this.callbacks.retry(merchant, id, idempotencyKey);
    reply.code(isApplied ? 200 : 202);
    return callback;
  }
}
