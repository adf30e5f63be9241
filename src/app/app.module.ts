import { type DynamicModule, Module } from '@nestjs/common';
import { APP_FILTER, APP_GUARD, APP_INTERCEPTOR } from '@nestjs/core';
import type { Logger } from 'pino';
import { ProblemFilter } from '../api/problem.filter.js';
import { ValidationInterceptor } from '../api/validation.interceptor.js';
import type { Settings } from '../config/settings.js';
import { KeyGuard } from '../modules/access/key.guard.js';
import { AuditModule } from '../modules/audit/audit.module.js';
import { HealthModule } from '../modules/health/health.module.js';
import { ConfigModule } from '../modules/infrastructure/config.module.js';
import { DirectoryModule } from '../modules/infrastructure/directory.module.js';
import { KafkaModule } from '../modules/infrastructure/kafka.module.js';
import { LifecycleModule } from '../modules/infrastructure/lifecycle.module.js';
import { MongoModule } from '../modules/infrastructure/mongo.module.js';
import { LOGGER, TelemetryModule } from '../modules/infrastructure/telemetry.module.js';
import { type Role, ROLES } from './roles.js';

/** The root module. It installs the guard itself, so that no role can serve a route without it. */
@Module({
  providers: [
    { provide: APP_GUARD, useClass: KeyGuard },
    { provide: APP_INTERCEPTOR, useClass: ValidationInterceptor },
    { provide: APP_FILTER, useFactory: (logger: Logger) => new ProblemFilter(logger), inject: [LOGGER] },
  ],
})
export class AppModule {
  /** The modules that every role has, and then the role's own. Creating them connects to nothing. */
  static async forRole(role: Role, settings: Settings): Promise<DynamicModule> {
    const { modules, requiresKafka } = ROLES[role];
    return {
      module: AppModule,
      imports: [
        ConfigModule.forRoot(settings),
        TelemetryModule,
        LifecycleModule,
        MongoModule,
        KafkaModule.forRoot({ required: requiresKafka }),
        DirectoryModule,
        AuditModule,
        HealthModule,
        ...(await Promise.all(modules.map((load) => load()))),
      ],
    };
  }
}
