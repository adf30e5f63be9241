import { type DynamicModule, Module } from '@nestjs/common';
import { MonitoringController } from '../modules/health/health.controller.js';
import { LOGGER, POLICIES, SETTINGS } from '../api/tokens.js';
import type { Parts } from './parts.js';

@Module({})
class ServiceModule {}

/** The root module. It offers each part to the controllers by its class, and loads `/v1` only if that is served. */
export async function serviceModule(parts: Parts, withApi: boolean): Promise<DynamicModule> {
  const { activity, cluster, directory, health, log, mongo, replays, telemetry, tenants, workers } = parts;
  const instances = [activity, cluster, directory, health, log, mongo, replays, telemetry, tenants, workers];
  const providers = [
    { provide: SETTINGS, useValue: parts.settings },
    { provide: POLICIES, useValue: parts.policies },
    { provide: LOGGER, useValue: parts.logger },
    ...[...instances, parts.backlogs, parts.destinationHealth, parts.vault].map((instance) => ({
      provide: instance.constructor,
      useValue: instance,
    })),
  ];
  const imports = withApi ? [(await import('./api.module.js')).ApiModule] : [];
  return {
    module: ServiceModule,
    global: true,
    imports,
    controllers: [MonitoringController],
    providers,
    exports: providers,
  };
}
