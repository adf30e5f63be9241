import type { Type } from '@nestjs/common';

interface RoleSpec {
  /** Imported on demand, so that a process loads no code of another role, and the command line none at all. */
  modules: (() => Promise<Type>)[];
  /** Whether `/readyz` fails while Kafka is unavailable. */
  requiresKafka: boolean;
}

const worker = async (): Promise<Type> => (await import('./worker.module.js')).WorkerModule;
const api = async (): Promise<Type> => (await import('./api.module.js')).ApiModule;
const portal = async (): Promise<Type> => (await import('../modules/portal/portal.module.js')).PortalModule;
const metrics = async (): Promise<Type> => (await import('../modules/health/health.module.js')).MetricsModule;

/** The values of `callbackd serve --role`, and what each adds to the modules in `AppModule`. */
export const ROLES = {
  all: { modules: [worker, api, portal, metrics], requiresKafka: true },
  worker: { modules: [worker, metrics], requiresKafka: true },
  // Search and pause need only MongoDB, and staff need them most during an outage of Kafka.
  api: { modules: [api, portal, metrics], requiresKafka: false },
  // It faces the internet, so it serves nothing for staff, and no metrics.
  portal: { modules: [portal], requiresKafka: false },
} satisfies Record<string, RoleSpec>;

export type Role = keyof typeof ROLES;
