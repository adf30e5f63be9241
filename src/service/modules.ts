import { type DynamicModule, Module } from '@nestjs/common';
import { MonitoringModule } from '../api/monitoring.js';
import { LOGGER, POLICIES, SETTINGS } from '../api/tokens.js';
import type { Parts } from './parts.js';

@Module({})
class ServiceModule {}

/** The root module. It offers each part to the controllers by its class, and loads `/v1` only if that is served. */
export async function serviceModule(parts: Parts, withApi: boolean): Promise<DynamicModule> {
  const { activity, cluster, directory, health, log, mongo, replays, store, telemetry, workers } = parts;
  const instances = [activity, cluster, directory, health, log, mongo, replays, store, telemetry, workers];
  const providers = [
    { provide: SETTINGS, useValue: parts.settings },
    { provide: POLICIES, useValue: parts.policies },
    { provide: LOGGER, useValue: parts.logger },
    ...instances.map((instance) => ({ provide: instance.constructor, useValue: instance })),
  ];
  const api = withApi ? [(await import('../api/api.js')).ApiModule] : [];
  return { module: ServiceModule, global: true, imports: [MonitoringModule, ...api], providers, exports: providers };
}
