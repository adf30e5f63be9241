import { afterEach, expect, it, vi } from 'vitest';
import { createLogger } from '../../../src/telemetry/logger.js';
import { startTracing, wantsTracing } from '../../../src/telemetry/tracing.js';
import { startReceiver } from '../../support/receiver.js';

const logger = createLogger({ logLevel: 'error' }, { write: () => {} });
const sender = { send: async () => ({ kind: 'unreachable', error: 'timeout', detail: '' }) as const };
const endpoint = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318' };

afterEach(() => vi.unstubAllEnvs());

it.each([
  [{}, false],
  [{ OTEL_SERVICE_NAME: 'x', OTEL_EXPORTER_OTLP_ENDPOINT: '' }, false],
  [endpoint, true],
  [{ OTEL_TRACES_EXPORTER: 'otlp' }, true],
  [{ ...endpoint, OTEL_TRACES_EXPORTER: 'none' }, false],
  [{ ...endpoint, OTEL_SDK_DISABLED: 'TRUE' }, false],
])('with %j, tracing is %s', (env, wanted) => expect(wantsTracing(env)).toBe(wanted));

it('leaves the sender unwrapped when tracing is off', async () => {
  vi.stubEnv('OTEL_SDK_DISABLED', 'true');
  expect((await startTracing(logger)).traced(sender)).toBe(sender);
});

it('exports protobuf with the standard headers, and flushes the last spans when it is closed', async () => {
  const collector = await startReceiver();
  vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', collector.origin);
  vi.stubEnv('OTEL_EXPORTER_OTLP_HEADERS', 'x-team=payments');
  const tracing = await startTracing(logger);
  const traceId = 'c'.repeat(32);
  await tracing.traced(sender).send({
    route: { url: 'https://shop.example/notify' },
    request: { tenant: 'shop', id: 'pay-1' },
    policy: { method: 'POST' },
    traceparent: `00-${traceId}-${'1'.repeat(16)}-01`,
  } as never);
  await tracing.close();

  const [{ headers, body }] = await collector.received('/v1/traces');
  expect(headers).toMatchObject({ 'content-type': 'application/x-protobuf', 'x-team': 'payments' });
  expect([body.includes(traceId, 0, 'hex'), body.includes('timeout')]).toEqual([true, true]);
  await collector.close();
});
