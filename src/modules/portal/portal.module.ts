import { Module } from '@nestjs/common';
import { CallbacksService } from '../callbacks/callbacks.service.js';
import { CommandsService } from '../callbacks/commands.service.js';
import { RequestsService } from '../callbacks/requests.service.js';
import { DestinationsService } from '../destinations/destinations.service.js';
import { ReplaysService } from '../replays/replays.service.js';
import { TenantsService } from '../tenants/tenants.service.js';
import { AccountController } from './account/account.controller.js';
import { PortalCallbacksController } from './callbacks/callbacks.controller.js';
import { PortalCallbacksService } from './callbacks/callbacks.service.js';
import { PortalEndpointsController } from './endpoints/endpoints.controller.js';
import { PortalEndpointsService } from './endpoints/endpoints.service.js';
import { TestSender } from './endpoints/test-sender.js';
import { PortalLimits } from './limits.js';
import { PagesController } from './pages.controller.js';
import { PortalReplaysController } from './replays/replays.controller.js';
import { PortalReplaysService } from './replays/replays.service.js';
import { SessionChecker } from './sessions/session-checker.js';

/** Provided here and not imported, because their own modules would bring the routes for staff along. */
const STAFF_SERVICES = [
  CallbacksService,
  CommandsService,
  DestinationsService,
  ReplaysService,
  RequestsService,
  TenantsService,
];

/** `/portal`: the merchants' pages and their API. It is all that the role `portal` adds. */
@Module({
  controllers: [
    PagesController,
    AccountController,
    PortalCallbacksController,
    PortalEndpointsController,
    PortalReplaysController,
  ],
  providers: [
    ...STAFF_SERVICES,
    PortalLimits,
    SessionChecker,
    PortalCallbacksService,
    PortalEndpointsService,
    PortalReplaysService,
    TestSender,
  ],
})
export class PortalModule {}
