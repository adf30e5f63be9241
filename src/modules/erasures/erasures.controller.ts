import { Body, Controller, Delete, Get, Headers, Inject, Param, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { z } from 'zod';
import { Caller } from '../../api/caller.js';
import { iso, isoOrNull } from '../../api/fields.js';
import { Operation } from '../../api/operation.js';
import type { Principal } from '../../domain/access/principal.js';
import type { Erasure } from '../../domain/erasure/erasure.js';
import { filterView } from '../callbacks/filter.schemas.js';
import { newReplayHeaders } from '../replays/replays.schemas.js';
import {
  erasureListQuery,
  type ErasurePage,
  erasurePageSchema,
  erasureParams,
  erasureSchema,
  type ErasureView,
  newErasureSchema,
} from './erasures.schemas.js';
import { ErasuresService } from './erasures.service.js';

const BY_ID = { params: erasureParams, replies: { 200: erasureSchema }, problems: { 404: 'There is no such erasure' } };

@Controller('v1/erasures')
export class ErasuresController {
  constructor(@Inject(ErasuresService) private readonly erasures: ErasuresService) {}

  @Post()
  @Operation({
    id: 'createErasure',
    summary: 'Erase the personal data of all callbacks that match a filter',
    description: 'An open callback is erased once it has ended. Answers 202, or 200 for a dry run.',
    scope: 'admin',
    headers: newReplayHeaders,
    body: newErasureSchema,
    replies: { 200: erasureSchema, 202: erasureSchema },
    problems: {
      409: 'The `Idempotency-Key` has started an erasure with another filter',
      429: 'Too many are starting at once',
    },
  })
  async create(
    @Caller() caller: Principal,
    @Body() { filter, dryRun }: z.output<typeof newErasureSchema>,
    @Headers('idempotency-key') idempotencyKey: string | undefined,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<ErasureView> {
    const erasure = await (dryRun ? this.erasures.dryRun(filter) : this.erasures.start(caller, filter, idempotencyKey));
    reply.code(dryRun ? 200 : 202);
    return erasureView(erasure);
  }

  @Get()
  @Operation({
    id: 'listErasures',
    summary: 'Erasures, newest first, without dry runs',
    scope: 'read',
    query: erasureListQuery,
    replies: { 200: erasurePageSchema },
  })
  async list(@Query() paging: z.output<typeof erasureListQuery>): Promise<ErasurePage> {
    const { items, next } = await this.erasures.list(paging);
    return { items: items.map(erasureView), next };
  }

  @Get(':id')
  @Operation({ id: 'getErasure', summary: "An erasure's progress", scope: 'read', ...BY_ID })
  async get(@Param('id') id: string): Promise<ErasureView> {
    return erasureView(await this.erasures.get(id));
  }

  @Delete(':id')
  @Operation({
    id: 'stopErasure',
    summary: 'Stop an erasure',
    description: 'What it has erased stays erased. An erasure that has ended stays as it is.',
    scope: 'admin',
    ...BY_ID,
  })
  async stop(@Caller() caller: Principal, @Param('id') id: string): Promise<ErasureView> {
    return erasureView(await this.erasures.stop(caller, id));
  }
}

function erasureView(erasure: Erasure): ErasureView {
  const { id, status, matched, erased, open, rejections } = erasure;
  return {
    id,
    status,
    matched,
    erased,
    open,
    rejections,
    filter: filterView(erasure.filter),
    dryRun: status === 'dry_run',
    createdAt: iso(erasure.createdAt),
    finishedAt: isoOrNull(erasure.finishedAt),
  };
}
