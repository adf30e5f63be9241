import { Body, Controller, Get, Inject, Param, Post } from '@nestjs/common';
import type { Merchant } from '../../../domain/access/portal-session.js';
import { idParams } from '../callbacks/callbacks.schemas.js';
import { PortalOperation } from '../portal-operation.js';
import { CallingMerchant } from '../sessions/session.guard.js';
import {
  type NewReplay,
  newReplaySchema,
  type ReplayList,
  replayListSchema,
  replaySchema,
  type ReplayView,
} from './replays.schemas.js';
import { PortalReplaysService } from './replays.service.js';

@Controller('portal/v1/replays')
export class PortalReplaysController {
  constructor(@Inject(PortalReplaysService) private readonly replays: PortalReplaysService) {}

  @Post()
  @PortalOperation({
    id: 'portalStartReplay',
    summary: 'Send again all that has failed since a time',
    portalSession: 'write',
    body: newReplaySchema,
    replies: { 201: replaySchema },
    problems: { 404: 'There is no such endpoint', 429: "The tenant's last replay is still running" },
  })
  start(@CallingMerchant() merchant: Merchant, @Body() body: NewReplay): Promise<ReplayView> {
    return this.replays.start(merchant, body);
  }

  @Get()
  @PortalOperation({
    id: 'portalListReplays',
    summary: 'The latest replay, if there is one',
    portalSession: 'read',
    replies: { 200: replayListSchema },
  })
  async list(@CallingMerchant() merchant: Merchant): Promise<ReplayList> {
    const latest = await this.replays.latest(merchant);
    return { items: latest ? [latest] : [] };
  }

  @Get(':id')
  @PortalOperation({
    id: 'portalGetReplay',
    summary: "A replay's progress",
    portalSession: 'read',
    params: idParams,
    replies: { 200: replaySchema },
    problems: { 404: 'The tenant has started no such replay' },
  })
  get(@CallingMerchant() merchant: Merchant, @Param('id') id: string): Promise<ReplayView> {
    return this.replays.get(merchant, id);
  }
}
