import type { Logger } from 'pino';
import type { Tracing } from './open-telemetry.js';

export type { Tracing };

const OFF: Tracing = { traced: (sender) => sender, close: () => Promise.resolve() };

export function wantsTracing(env: NodeJS.ProcessEnv): boolean {
  const exporter = env.OTEL_TRACES_EXPORTER?.trim().toLowerCase();
  if (env.OTEL_SDK_DISABLED?.trim().toLowerCase() === 'true' || exporter === 'none') return false;
  return Boolean(exporter || env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT);
}

/** Loads the OpenTelemetry SDK only if the standard OTEL variables ask for traces. */
export async function startTracing(logger: Logger): Promise<Tracing> {
  if (!wantsTracing(process.env)) return OFF;
  const { startOpenTelemetry } = await import('./open-telemetry.js');
  return startOpenTelemetry(logger);
}
