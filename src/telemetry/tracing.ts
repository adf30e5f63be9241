import type { Logger } from 'pino';
import type { Sender } from '../domain/ports.js';
import type { Route } from '../domain/destination/route.js';

export interface Tracing {
  /** The same sender, with a span around each attempt. */
  traced<R extends Route>(sender: Sender<R>): Sender<R>;
  /** Exports the spans that are left. */
  close(): Promise<void>;
}

const OFF: Tracing = { traced: (sender) => sender, close: () => Promise.resolve() };

export function wantsTracing(env: NodeJS.ProcessEnv): boolean {
  const exporter = env.OTEL_TRACES_EXPORTER?.trim().toLowerCase();
  if (env.OTEL_SDK_DISABLED?.trim().toLowerCase() === 'true' || exporter === 'none') return false;
  return Boolean(exporter || env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT);
}

/** Unless the standard OTEL variables ask for traces, the SDK is not even loaded. */
export async function startTracing(logger: Logger): Promise<Tracing> {
  if (!wantsTracing(process.env)) return OFF;
  const { startOpenTelemetry } = await import('./open-telemetry.js');
  return startOpenTelemetry(logger);
}
