import { Module } from '@nestjs/common';
import { AccessModule } from '../modules/access/access.module.js';
import { AuditApiModule } from '../modules/audit/audit-api.module.js';
import { CallbacksModule } from '../modules/callbacks/callbacks.module.js';
import { ConsoleModule } from '../modules/console/console.module.js';
import { DestinationsModule } from '../modules/destinations/destinations.module.js';
import { ErasuresModule } from '../modules/erasures/erasures.module.js';
import { OpenApiModule } from '../modules/openapi/openapi.module.js';
import { OverviewModule } from '../modules/overview/overview.module.js';
import { PauseModule } from '../modules/pause/pause.module.js';
import { PoliciesModule } from '../modules/policies/policies.module.js';
import { PortalSessionsModule } from '../modules/portal/sessions/sessions.module.js';
import { RejectionsModule } from '../modules/rejections/rejections.module.js';
import { ReplaysModule } from '../modules/replays/replays.module.js';
import { TenantsModule } from '../modules/tenants/tenants.module.js';

/** The features for staff and their programs: `/v1`, its OpenAPI document and the console. */
@Module({
  imports: [
    CallbacksModule,
    ReplaysModule,
    ErasuresModule,
    OverviewModule,
    DestinationsModule,
    PauseModule,
    RejectionsModule,
    AccessModule,
    AuditApiModule,
    PoliciesModule,
    OpenApiModule,
    TenantsModule,
    PortalSessionsModule,
    ConsoleModule,
  ],
})
export class ApiModule {}
