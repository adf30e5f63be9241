import type { Type } from '@nestjs/common';

interface RoleSpec {
  /** Imported on demand, so that a process loads no code of another role, and the command line none at all. */
  modules: (() => Promise<Type>)[];
  /** Whether `/readyz` fails while Kafka is unavailable. */
  requiresKafka: boolean;
}

const worker = async (): Promise<Type> => (await import('./worker.module.js')).WorkerModule;
const api = async (): Promise<Type> => (await import('./api.module.js')).ApiModule;

/** The values of `callbackd serve --role`, and what each adds to the modules in `AppModule`. */
export const ROLES = {
  all: { modules: [worker, api], requiresKafka: true },
  worker: { modules: [worker], requiresKafka: true },
  // Search and pause need only MongoDB, and staff need them most during an outage of Kafka.
  api: { modules: [api], requiresKafka: false },
} satisfies Record<string, RoleSpec>;

export type Role = keyof typeof ROLES;
