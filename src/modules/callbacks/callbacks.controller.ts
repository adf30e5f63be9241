import { Body, Controller, Delete, Get, Headers, HttpCode, Inject, Param, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { z } from 'zod';
import { Operation, type OperationSpec } from '../../api/operation.js';
import {
  type CallbackPage,
  callbackPageSchema,
  type CallbackParams,
  callbackParams,
  type CallbackQuery,
  callbackQuery,
  callbackSchema,
  type CallbackView,
  cancelSchema,
  commandHeaders,
  newRequestsSchema,
  type Receipt,
  receiptsSchema,
  rescheduleSchema,
  retrySchema,
} from './callbacks.schemas.js';
import { type ListQuery, listQuery } from './filter.schemas.js';
import { summaryView } from './callbacks.views.js';
import { CallbacksService } from './callbacks.service.js';
import { type CommandFields, CommandsService } from './commands.service.js';
import { NextAttemptService } from './next-attempt.service.js';
import { MAX_REQUESTS, RequestsService } from './requests.service.js';
import { Caller } from '../../api/caller.js';
import type { Principal } from '../../domain/access/principal.js';

const BY_ID = { params: callbackParams, query: callbackQuery };
const NOT_FOUND = { 404: 'The tenant has no callback with this id' };

function commandOperation(action: string, summary: string, body: z.ZodType, conflict: string): OperationSpec {
  return {
    id: `${action}Callback`,
    summary,
    description: 'Answers 200 once a worker has applied it, or 202 if that takes over 2 s. It is then applied later.',
    scope: 'operate',
    ...BY_ID,
    headers: commandHeaders,
    body,
    replies: { 200: callbackSchema, 202: callbackSchema },
    problems: { ...NOT_FOUND, 409: conflict },
  };
}

@Controller('v1/callbacks')
export class CallbacksController {
  constructor(
    @Inject(CallbacksService) private readonly callbacks: CallbacksService,
    @Inject(RequestsService) private readonly requests: RequestsService,
    @Inject(CommandsService) private readonly commands: CommandsService,
    @Inject(NextAttemptService) private readonly nextAttempt: NextAttemptService,
  ) {}

  @Post()
  @HttpCode(202)
  @Operation({
    id: 'createCallbacks',
    summary: 'Send a request, or an array of them',
    description: 'Answers once Kafka has them. If one is invalid, none is taken.',
    scope: 'send',
    worksWithoutMongo: true,
    body: newRequestsSchema,
    rawBody: true,
    bodyLimitMib: 16,
    replies: { 202: receiptsSchema },
    problems: { 413: `More than ${MAX_REQUESTS} requests, or too many bytes` },
  })
  create(
    @Caller() caller: Principal,
    @Body() body: Buffer,
    @Headers('traceparent') traceparent?: string,
  ): Promise<Receipt | Receipt[]> {
    return this.requests.create(caller, body, traceparent);
  }

  @Get()
  @Operation({
    id: 'listCallbacks',
    summary: 'Search callbacks, newest first',
    scope: 'read',
    query: listQuery,
    replies: { 200: callbackPageSchema },
    problems: { 429: 'Too many searches are running at once' },
  })
  async list(@Query() { limit, cursor, ...filter }: ListQuery): Promise<CallbackPage> {
    const { items, next } = await this.callbacks.list(filter, { limit, cursor });
    return { items: items.map(summaryView), next };
  }

  @Get(':id')
  @Operation({
    id: 'getCallback',
    summary: 'A callback, with its request and its attempts',
    scope: 'read',
    ...BY_ID,
    replies: { 200: callbackSchema },
    problems: NOT_FOUND,
  })
  async get(@Param() { id }: CallbackParams, @Query() { tenant }: CallbackQuery): Promise<CallbackView> {
    return this.nextAttempt.view(await this.callbacks.get({ tenant, id }));
  }

  @Delete(':id')
  @Operation({
    id: 'eraseCallback',
    summary: "Erase an ended callback's personal data",
    description: "Its id still dedupes. On a fan-out's id, it erases each of its callbacks.",
    scope: 'admin',
    ...BY_ID,
    replies: { 200: callbackSchema },
    problems: { ...NOT_FOUND, 409: 'It is still open' },
  })
  async erase(
    @Caller() caller: Principal,
    @Param() { id }: CallbackParams,
    @Query() { tenant }: CallbackQuery,
  ): Promise<CallbackView> {
    return this.nextAttempt.view(await this.callbacks.erase(caller, { tenant, id }));
  }

  @Post(':id/cancel')
  @Operation(commandOperation('cancel', 'End an open callback as cancelled', cancelSchema, 'It has ended'))
  cancel(
    @Caller() caller: Principal,
    @Param() params: CallbackParams,
    @Query() query: CallbackQuery,
    @Body() body: object,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<CallbackView> {
    return this.issue(caller, { ...body, ...params, ...query, action: 'cancel' }, reply);
  }

  @Post(':id/retry')
  @Operation(
    commandOperation(
      'retry',
      'Make the next attempt now, or start a new round',
      retrySchema,
      'It has changed, or can not be sent again; `code` says why',
    ),
  )
  retry(
    @Caller() caller: Principal,
    @Param() params: CallbackParams,
    @Query() query: CallbackQuery,
    @Body() body: object,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<CallbackView> {
    return this.issue(caller, { ...body, ...params, ...query, action: 'retry' }, reply);
  }

  @Post(':id/reschedule')
  @Operation(
    commandOperation('reschedule', 'Move the next attempt', rescheduleSchema, 'It has ended, or expires by that time'),
  )
  reschedule(
    @Caller() caller: Principal,
    @Param() params: CallbackParams,
    @Query() query: CallbackQuery,
    @Body() body: object,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<CallbackView> {
    return this.issue(caller, { ...body, ...params, ...query, action: 'reschedule' }, reply);
  }

  private async issue(caller: Principal, fields: CommandFields, reply: FastifyReply): Promise<CallbackView> {
    const idempotencyKey = reply.request.headers['idempotency-key'] as string | undefined;
    const { status, history } = await this.commands.issue(caller, fields, idempotencyKey);
    reply.code(status === 'applied' ? 200 : 202);
    return this.nextAttempt.view(history);
  }
}
