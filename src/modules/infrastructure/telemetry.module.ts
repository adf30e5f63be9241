import { Global, Inject, Module, type OnModuleInit } from '@nestjs/common';
import type { Logger } from 'pino';
import type { Settings } from '../../config/settings.js';
import { Health } from '../../telemetry/health.js';
import { createLogger } from '../../telemetry/logger.js';
import { Telemetry } from '../../telemetry/telemetry.js';
import { SETTINGS } from './config.module.js';
import { provideClass, provideValue, token } from './providers.js';

export const LOGGER = token<Logger>('Logger');

const providers = [
  provideValue(LOGGER, [SETTINGS], (settings) => createLogger(settings)),
  provideClass(Telemetry, [SETTINGS, LOGGER]),
  Health,
];

/** Provides the log, the metrics and the registry of health checks. */
@Global()
@Module({ providers, exports: providers })
export class TelemetryModule implements OnModuleInit {
  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  onModuleInit(): void {
    for (const warning of this.settings.warnings) this.logger.warn(warning);
  }
}
