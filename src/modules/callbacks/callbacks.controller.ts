import { Body, Controller, Delete, Get, Headers, HttpCode, Inject, Param, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { z } from 'zod';
import { keyOf } from '../../domain/callback/ids.js';
import { erase } from '../../mongo/callbacks/erase.js';
import { loadHistory } from '../../mongo/callbacks/history.js';
import { Mongo } from '../../mongo/mongo.js';
import { searchCallbacks } from '../../mongo/search/callbacks.js';
import { Commander } from './commands.service.js';
import { Intake, MOST_REQUESTS } from './requests.service.js';
import { Operation, type OperationSpec } from '../../api/operation.js';
import { noSuchCallback, Problem } from '../../api/problem.js';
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
  newRequestsSchema,
  type Receipt,
  receiptsSchema,
  rescheduleSchema,
  retrySchema,
} from './callbacks.schemas.js';
import { listQuery } from './filter.schemas.js';
import { callbackView } from './callbacks.views.js';
import { summaryView } from './summary.views.js';

const NAMED = { params: callbackParams, query: callbackQuery };
const UNKNOWN = { 404: 'The tenant has no callback with this id' };

function command(action: string, summary: string, body: z.ZodType, conflict: string): OperationSpec {
  return {
    id: `${action}Callback`,
    summary,
    description: 'Answers 200 once a worker has applied it, or 202 if that takes over 2 s. It is then applied later.',
    scope: 'operate',
    ...NAMED,
    body,
    replies: { 200: callbackSchema, 202: callbackSchema },
    problems: { ...UNKNOWN, 409: conflict },
  };
}

@Controller('v1/callbacks')
export class CallbacksController {
  constructor(
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(Intake) private readonly intake: Intake,
    @Inject(Commander) private readonly commander: Commander,
  ) {}

  @Post()
  @HttpCode(202)
  @Operation({
    id: 'createCallbacks',
    summary: 'Send a request, or an array of them',
    description: 'Answers once Kafka has them. If one is invalid, none is taken.',
    scope: 'operate',
    body: newRequestsSchema,
    rawBody: true,
    bodyLimitMib: 16,
    replies: { 202: receiptsSchema },
    problems: { 413: `More than ${MOST_REQUESTS} requests, or too many bytes` },
  })
  create(@Body() body: Buffer, @Headers('traceparent') traceparent?: string): Promise<Receipt | Receipt[]> {
    return this.intake.take(body, traceparent);
  }

  @Get()
  @Operation({
    id: 'listCallbacks',
    summary: 'Search callbacks, newest first',
    scope: 'read',
    query: listQuery,
    replies: { 200: callbackPageSchema },
  })
  async list(@Query() { limit, cursor, ...filter }: z.output<typeof listQuery>): Promise<CallbackPage> {
    const { items, next } = await searchCallbacks(this.mongo, filter, { limit, cursor });
    return { items: items.map(summaryView), next };
  }

  @Get(':id')
  @Operation({
    id: 'getCallback',
    summary: 'A callback, with its request and its attempts',
    scope: 'read',
    ...NAMED,
    replies: { 200: callbackSchema },
    problems: UNKNOWN,
  })
  async get(@Param() { id }: CallbackParams, @Query() { tenant }: CallbackQuery): Promise<CallbackView> {
    const history = await loadHistory(this.mongo, keyOf(tenant, id));
    if (!history) throw noSuchCallback({ tenant, id });
    return callbackView(history);
  }

  @Delete(':id')
  @Operation({
    id: 'eraseCallback',
    summary: "Erase an ended callback's body, headers, query and replies",
    description: "Its id still dedupes. On a fan-out's id, it erases each of its callbacks.",
    scope: 'admin',
    ...NAMED,
    replies: { 200: callbackSchema },
    problems: { ...UNKNOWN, 409: 'It is still open' },
  })
  async erase(@Param() params: CallbackParams, @Query() query: CallbackQuery): Promise<CallbackView> {
    const result = await erase(this.mongo, keyOf(query.tenant, params.id));
    if (result === 'open') throw new Problem(409, 'It is still open; cancel it first, or wait until it has ended');
    return this.get(params, query);
  }

  @Post(':id/cancel')
  @Operation(command('cancel', 'End an open callback as cancelled', cancelSchema, 'It has ended'))
  cancel(
    @Param() params: CallbackParams,
    @Query() query: CallbackQuery,
    @Body() body: object,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<CallbackView> {
    return this.issue({ ...body, ...params, ...query, action: 'cancel' }, reply);
  }

  @Post(':id/retry')
  @Operation(
    command(
      'retry',
      'Make the next attempt now, or start a new round',
      retrySchema,
      'It is erased, unrouted or past `expiresAt`',
    ),
  )
  retry(
    @Param() params: CallbackParams,
    @Query() query: CallbackQuery,
    @Body() body: object,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<CallbackView> {
    return this.issue({ ...body, ...params, ...query, action: 'retry' }, reply);
  }

  @Post(':id/reschedule')
  @Operation(command('reschedule', 'Move the next attempt', rescheduleSchema, 'It has ended'))
  reschedule(
    @Param() params: CallbackParams,
    @Query() query: CallbackQuery,
    @Body() body: object,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<CallbackView> {
    return this.issue({ ...body, ...params, ...query, action: 'reschedule' }, reply);
  }

  private async issue(written: Parameters<Commander['issue']>[0], reply: FastifyReply): Promise<CallbackView> {
    reply.code((await this.commander.issue(written)) === 'applied' ? 200 : 202);
    return this.get(written, written);
  }
}
