import { createHttpApp } from './http-app.js';
import { watchConnections } from './http-shutdown.js';
import { SettingsError } from '../config/settings-error.js';
import type { Settings } from '../config/settings.js';
import { startTracing } from '../telemetry/tracing.js';
import { serviceModule } from './modules.js';
import { Parts } from './parts.js';
import { Worker } from './worker.js';

export type Role = 'all' | 'worker' | 'api';

/** How long the role `api` waits for Kafka at its start, before it takes calls without it. */
const KAFKA_AT_START_MS = 10_000;

export interface Service {
  url: string;
  /** Finishes the attempts in flight, commits, and lets go of everything. */
  close(): Promise<void>;
}

/** Resolves once HTTP is served. The stores are waited for after that, so that `/readyz` can say which is away. */
export async function serve(settings: Settings, role: Role): Promise<Service> {
  const parts = new Parts(settings);
  const { health, logger } = parts;
  for (const warning of settings.warnings) logger.warn(warning);
  watchKafka(parts, role);
  const worker = role === 'api' ? undefined : new Worker(parts, await startTracing(logger));

  const app = await createHttpApp(await serviceModule(parts, role !== 'worker'));
  const closePromptly = watchConnections(app.getHttpServer());
  await app.listen(settings.port, settings.host).catch((error: Error) => {
    throw new SettingsError([
      `Can't listen (${error.message}); set CALLBACKD_HOST and CALLBACKD_PORT to a free address`,
    ]);
  });
  const url = await app.getUrl();
  logger.info({ url, role }, 'listening');

  let closing = false;
  health.readyWhen('service', () => (closing ? 'stopping' : undefined));
  parts
    .connect()
    .then(() => worker?.start())
    .catch((error: unknown) => !closing && health.aliveWhen('start', () => String(error)));

  async function close(): Promise<void> {
    closing = true;
    logger.info('stopping');
    await worker?.stop();
    await closePromptly(() => app.close());
    await parts.close();
    logger.info('stopped');
  }
  return { url, close };
}

/** Search and pause need only MongoDB, and staff need them most while Kafka is in trouble. */
function watchKafka({ cluster, health }: Parts, role: Role): void {
  if (role !== 'api') return health.readyWhen('Kafka', () => cluster.problem());
  const waitsUntil = Date.now() + KAFKA_AT_START_MS;
  let hasAnswered = false;
  health.readyWhen('Kafka', () => {
    hasAnswered ||= cluster.problem() === undefined;
    return hasAnswered || Date.now() > waitsUntil ? undefined : cluster.problem();
  });
  health.unimpairedWhen('Kafka', () => cluster.problem());
}
