import { randomUUID } from 'node:crypto';
import { type DynamicModule, Global, Module } from '@nestjs/common';
import { loadConfigFile } from '../../config/config-file.js';
import type { PortalConfig } from '../../config/portal.js';
import type { Settings } from '../../config/settings.js';
import type { Source } from '../../contract/sources/source.js';
import type { HealthLimits } from '../../domain/destination/notices.js';
import type { Policies } from '../../domain/policy/policy.js';
import { Vault } from '../../tenants/vault.js';
import { token } from './providers.js';

export const SETTINGS = token<Settings>('Settings');
export const POLICIES = token<Policies>('Policies');
export const SOURCES = token<Source[]>('Sources');
export const HEALTH_LIMITS = token<HealthLimits>('HealthLimits');
export const PORTAL_CONFIG = token<PortalConfig>('PortalConfig');
export const RETENTION_MS = token<number>('RetentionMs');
/** New at each start. It tells this process's reports and watermarks from those of other workers. */
export const INSTANCE_ID = token<string>('InstanceId');

/** Provides the settings, and what is derived from them alone. */
@Global()
@Module({})
export class ConfigModule {
  static forRoot(settings: Settings): DynamicModule {
    const config = loadConfigFile(settings.config, settings.topicPrefix);
    const providers = [
      { provide: SETTINGS, useValue: settings },
      { provide: POLICIES, useValue: config.policies },
      { provide: SOURCES, useValue: config.sources },
      { provide: HEALTH_LIMITS, useValue: settings satisfies HealthLimits },
      { provide: PORTAL_CONFIG, useValue: config.portal },
      { provide: RETENTION_MS, useValue: settings.retention },
      { provide: INSTANCE_ID, useValue: randomUUID() },
      { provide: Vault, useValue: new Vault(settings.encryptionKey) },
    ];
    return { module: ConfigModule, providers, exports: providers };
  }
}
