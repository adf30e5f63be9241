import { Body, Controller, Delete, Get, Headers, Inject, Param, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { z } from 'zod';
import { quote } from '../../domain/text/quote.js';
import { MOST_MEMBERS, startReplay } from './replays.service.js';
import type { Paging } from '../../mongo/page.js';
import { ReplayStore } from '../../mongo/collections/replays.js';
import { Operation } from '../../api/operation.js';
import { Problem } from '../../api/problem.js';
import {
  type CreatedReplay,
  createdReplaySchema,
  newReplayHeaders,
  newReplaySchema,
  replayListQuery,
  type ReplayPage,
  replayPageSchema,
  replayParams,
  replaySchema,
  type ReplayView,
} from './replays.schemas.js';
import { createdReplayView, replayView } from './replays.views.js';

const NAMED = { params: replayParams, replies: { 200: replaySchema }, problems: { 404: 'There is no such replay' } };

@Controller('v1/replays')
export class ReplaysController {
  constructor(@Inject(ReplayStore) private readonly replays: ReplayStore) {}

  @Post()
  @Operation({
    id: 'createReplay',
    summary: 'Retry all callbacks that match a filter, at a pace',
    description: 'It takes those that match now, oldest first. Answers 202, or 200 for a dry run.',
    scope: 'operate',
    headers: newReplayHeaders,
    body: newReplaySchema,
    replies: { 200: createdReplaySchema, 202: createdReplaySchema },
    problems: { 409: 'The `Idempotency-Key` has started a replay with another body' },
  })
  async create(
    @Body() { filter, rewriteUrl, ratePerSecond, dryRun }: z.output<typeof newReplaySchema>,
    @Headers('idempotency-key') idempotencyKey: string | undefined,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<CreatedReplay> {
    const order = { filter, rewriteUrl: rewriteUrl ?? undefined, ratePerSecond };
    const started = await startReplay(this.replays, order, { dryRun, idempotencyKey, now: Date.now() });
    if (started === 'key_reused') {
      throw new Problem(
        409,
        'This Idempotency-Key has started a replay with another body; use a new key for each replay',
      );
    }
    if (started === 'too_many') {
      const detail = `matches more than ${MOST_MEMBERS} callbacks; replay them in parts, with from and to`;
      throw Problem.invalid({ field: 'filter', detail });
    }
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
  async list(@Query() paging: Paging): Promise<ReplayPage> {
    const { items, next } = await this.replays.list(paging);
    return { items: items.map(replayView), next };
  }

  @Get(':id')
  @Operation({ id: 'getReplay', summary: "A replay's progress", scope: 'read', ...NAMED })
  async get(@Param('id') id: string): Promise<ReplayView> {
    const replay = await this.replays.get(id);
    if (!replay) throw new Problem(404, `There is no replay ${quote(id)}; GET /v1/replays lists those there are`);
    return replayView(replay);
  }

  @Delete(':id')
  @Operation({
    id: 'stopReplay',
    summary: 'Stop a replay',
    description: 'What it has queued still goes out. A replay that has ended stays as it is.',
    scope: 'operate',
    ...NAMED,
  })
  async stop(@Param('id') id: string): Promise<ReplayView> {
    await this.replays.end(id, 'stopped');
    return this.get(id);
  }
}
