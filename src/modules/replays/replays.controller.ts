import { Body, Controller, Delete, Get, Headers, Inject, Param, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { z } from 'zod';
import { Operation } from '../../api/operation.js';
import {
  type CreatedReplay,
  createdReplaySchema,
  newReplayHeaders,
  newReplaySchema,
  replayListQuery,
  type ReplayPage,
  replayPageSchema,
  replayParams,
  type ReplayProgress,
  replayProgressSchema,
  replaySchema,
  type ReplayView,
} from './replays.schemas.js';
import { ReplaysService } from './replays.service.js';
import { createdReplayView, replayView } from './replays.views.js';
import { Caller } from '../../api/caller.js';
import type { Principal } from '../../domain/access/principal.js';

const BY_ID = { params: replayParams, replies: { 200: replaySchema }, problems: { 404: 'There is no such replay' } };

@Controller('v1/replays')
export class ReplaysController {
  constructor(@Inject(ReplaysService) private readonly replays: ReplaysService) {}

  @Post()
  @Operation({
    id: 'createReplay',
    summary: 'Retry all callbacks that match a filter, at a pace',
    description: 'It takes those that match now, oldest first. Answers 202, or 200 for a dry run.',
    scope: 'operate',
    headers: newReplayHeaders,
    body: newReplaySchema,
    replies: { 200: createdReplaySchema, 202: createdReplaySchema },
    problems: {
      409: 'The `Idempotency-Key` has started a replay with another body',
      429: 'Too many are starting at once',
    },
  })
  async create(
    @Caller() caller: Principal,
    @Body() { filter, rewriteUrl, ratePerSecond, dryRun }: z.output<typeof newReplaySchema>,
    @Headers('idempotency-key') idempotencyKey: string | undefined,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<CreatedReplay> {
    const options = { filter, rewriteUrl: rewriteUrl ?? undefined, ratePerSecond };
    const started = await this.replays.start(caller, options, { dryRun, idempotencyKey });
    reply.code(dryRun ? 200 : 202);
    return createdReplayView(started);
  }

  @Get()
  @Operation({
    id: 'listReplays',
    summary: 'Replays, newest first, without dry runs',
    scope: 'read',
    query: replayListQuery,
    replies: { 200: replayPageSchema },
  })
  async list(@Query() paging: z.output<typeof replayListQuery>): Promise<ReplayPage> {
    const { items, next } = await this.replays.list(paging);
    return { items: items.map(replayView), next };
  }

  @Get(':id')
  @Operation({
    id: 'getReplay',
    summary: "A replay's progress",
    scope: 'read',
    ...BY_ID,
    replies: { 200: replayProgressSchema },
  })
  async get(@Param('id') id: string): Promise<ReplayProgress> {
    const replay = await this.replays.get(id);
    return { ...replayView(replay), waitingFor: await this.replays.waitingFor(replay) };
  }

  @Delete(':id')
  @Operation({
    id: 'stopReplay',
    summary: 'Stop a replay',
    description: 'What it has queued still goes out. A replay that has ended stays as it is.',
    scope: 'operate',
    ...BY_ID,
  })
  async stop(@Caller() caller: Principal, @Param('id') id: string): Promise<ReplayView> {
    return replayView(await this.replays.stop(caller, id));
  }
}
