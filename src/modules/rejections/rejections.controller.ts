import { Controller, Get, Inject, Query } from '@nestjs/common';
import type { z } from 'zod';
import { Operation } from '../../api/operation.js';
import { type RejectionPage, rejectionPageSchema, rejectionsQuery } from './rejections.schemas.js';
import { RejectionsService } from './rejections.service.js';
import { rejectionView } from './rejections.views.js';

@Controller('v1/rejections')
export class RejectionsController {
  constructor(@Inject(RejectionsService) private readonly rejections: RejectionsService) {}

  @Get()
  @Operation({
    id: 'listRejections',
    summary: 'Records that were refused, newest first',
    scope: 'read',
    query: rejectionsQuery,
    replies: { 200: rejectionPageSchema },
    problems: { 429: 'Too many searches are running at once' },
  })
  async list(@Query() query: z.output<typeof rejectionsQuery>): Promise<RejectionPage> {
    const { items, next } = await this.rejections.list(query);
    return { items: items.map(rejectionView), next };
  }
}
