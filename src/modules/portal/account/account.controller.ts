import { Controller, Get, Inject } from '@nestjs/common';
import type { PortalConfig } from '../../../config/portal.js';
import type { Merchant } from '../../../domain/access/portal-session.js';
import type { Policies } from '../../../domain/policy/policy.js';
import { POLICIES, PORTAL_CONFIG } from '../../infrastructure/config.module.js';
import { PortalOperation } from '../portal-operation.js';
import { CallingMerchant } from '../sessions/session.guard.js';
import { accountSchema, type AccountView, type EventTypeList, eventTypeListSchema } from './account.schemas.js';
import { accountView } from './account.views.js';

@Controller('portal/v1')
export class AccountController {
  constructor(
    @Inject(POLICIES) private readonly policies: Policies,
    @Inject(PORTAL_CONFIG) private readonly config: PortalConfig,
  ) {}

  @Get('session')
  @PortalOperation({
    id: 'portalGetSession',
    summary: 'The session, and how its tenant is called',
    portalSession: 'read',
    replies: { 200: accountSchema },
  })
  session(@CallingMerchant() merchant: Merchant): AccountView {
    return accountView(merchant, this.policies);
  }

  @Get('event-types')
  @PortalOperation({
    id: 'portalListEventTypes',
    summary: "The platform's event types",
    portalSession: 'read',
    replies: { 200: eventTypeListSchema },
  })
  eventTypes(): EventTypeList {
    return {
      items: [...this.config.eventTypes].map(([name, { description = null, example = null }]) => ({
        name,
        description,
        example,
      })),
    };
  }
}
