import {
  type Attributes,
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer,
} from '@opentelemetry/api';
import { setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from '@opentelemetry/sdk-trace-base';
import type { Logger } from 'pino';
import type { AttemptResult } from '../domain/callback/attempt.js';
import type { Delivery, Sender } from '../domain/ports.js';
import type { Route } from '../domain/destination/route.js';
import { withTimeout } from '../runtime/with-timeout.js';

const LAST_EXPORT_MS = 3000;
const propagator = new W3CTraceContextPropagator();

export interface Tracing {
  /** The same sender, with a span around each attempt. */
  traced<R extends Route>(sender: Sender<R>): Sender<R>;
  /** Exports the spans that are left. */
  close(): Promise<void>;
}

export function startOpenTelemetry(logger: Logger): Tracing {
  const logFailure = (error: unknown): void => logger.warn({ error: String(error) }, 'could not export spans');
  setGlobalErrorHandler((error) => logFailure(typeof error === 'string' ? error : error.message || error.code));
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': 'callbackd' }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(exporterFor(process.env, logger))],
  });
  const tracer = provider.getTracer('callbackd');
  return {
    traced: (sender) => ({ send: (delivery) => sendTraced(tracer, sender, delivery) }),
    close: () => withTimeout(LAST_EXPORT_MS, provider.shutdown()).catch(logFailure),
  };
}

/** The exporters read the address, headers, time-out and certificates from the environment themselves. */
function exporterFor(env: NodeJS.ProcessEnv, logger: Logger): SpanExporter {
  const protocol = env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || 'http/protobuf';
  const exporter = env.OTEL_TRACES_EXPORTER || 'otlp';
  if (exporter !== 'otlp' || !protocol.startsWith('http/')) {
    logger.warn({ exporter, protocol }, "spans go out as OTLP over HTTP only: use the collector's port 4318");
  }
  return protocol === 'http/json' ? new JsonExporter() : new ProtobufExporter();
}

async function sendTraced<R extends Route>(
  tracer: Tracer,
  sender: Sender<R>,
  delivery: Delivery<R>,
): Promise<AttemptResult> {
  const parent = propagator.extract(ROOT_CONTEXT, { traceparent: delivery.traceparent }, defaultTextMapGetter);
  const options = { kind: SpanKind.CLIENT, attributes: attributesOf(delivery) };
  const span = tracer.startSpan(delivery.policy.method, options, parent);
  const extraHeaders = { ...delivery.extraHeaders };
  propagator.inject(trace.setSpan(parent, span), extraHeaders, defaultTextMapSetter);

  const result = await sender.send({ ...delivery, extraHeaders });
  if ('reply' in result) span.setAttribute('http.response.status_code', result.reply.statusCode);
  if (result.kind !== 'acknowledged') {
    span.setAttribute('error.type', 'error' in result ? result.error : result.kind);
    span.setStatus({ code: SpanStatusCode.ERROR });
  }
  span.end();
  return result;
}

/** The URL's path and query are left out, since they may hold a credential. */
function attributesOf({ route, request, policy, webhookId, attempt }: Delivery): Attributes {
  const { hostname, port, protocol } = new URL(route.url);
  return {
    'http.request.method': policy.method,
    'server.address': hostname,
    'server.port': Number(port || (protocol === 'https:' ? 443 : 80)),
    'callbackd.tenant': request.tenant,
    'callbackd.id': request.id,
    'callbackd.reference': request.reference,
    'callbackd.type': request.type,
    'callbackd.endpoint': route.endpoint,
    'callbackd.webhook_id': webhookId,
    'callbackd.attempt': attempt,
  };
}
