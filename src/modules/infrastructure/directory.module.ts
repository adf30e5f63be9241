import { Global, Inject, Module, type OnModuleInit } from '@nestjs/common';
import { Mongo } from '../../mongo/mongo.js';
import { Telemetry } from '../../telemetry/telemetry.js';
import { TenantDirectory } from '../../tenants/directory.js';
import { SETTINGS } from './config.module.js';
import { Lifecycle } from './lifecycle.module.js';
import { MongoLifecycle } from './mongo.module.js';
import { provideClass } from './providers.js';
import { LOGGER } from './telemetry.module.js';

/** Provides the tenants' directory: a copy in memory of all tenants and endpoints, kept up to date from MongoDB. */
@Global()
@Module({ providers: [provideClass(TenantDirectory, [Mongo, SETTINGS, LOGGER])], exports: [TenantDirectory] })
export class DirectoryModule implements OnModuleInit {
  constructor(
    @Inject(TenantDirectory) private readonly directory: TenantDirectory,
    @Inject(MongoLifecycle) private readonly mongoLifecycle: MongoLifecycle,
    @Inject(Lifecycle) private readonly lifecycle: Lifecycle,
    @Inject(Telemetry) private readonly telemetry: Telemetry,
  ) {}

  onModuleInit(): void {
    this.mongoLifecycle.loadAtStart(() => this.directory.start());
    this.lifecycle.onStop('directory', () => this.directory.close());
    this.telemetry.watch({ isPaused: () => this.directory.globalPause !== undefined });
  }
}
