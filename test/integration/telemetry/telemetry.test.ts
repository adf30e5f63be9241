import { afterAll, describe, expect, it } from 'vitest';
import { startReceiver } from '../../support/receiver.js';
import { until } from '../../support/until.js';
import { ended, receiver, service, useService } from '../modules/shared-service.js';

const collector = await startReceiver({ otherwise: { body: '{}' } });
afterAll(() => collector.close());
useService(() => ({
  env: {
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.origin,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '100',
    OTEL_SERVICE_NAME: 'callbacks-eu',
  },
}));

const PARENT = 'b7ad6b7169203331';
const traceOf = (digit: string, flags = '01') => [digit.repeat(32), `00-${digit.repeat(32)}-${PARENT}-${flags}`];
const exported = () => collector.at('/v1/traces').flatMap(({ text }) => JSON.parse(text).resourceSpans);
const spansOf = (traceId: string) =>
  exported()
    .flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans))
    .filter((span) => span.traceId === traceId);
const valuesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));
const outcomeHeaders = (id: string) =>
  service.outcomeRecords.find(({ value }) => JSON.parse(String(value)).id === id)?.headers;

async function scrape() {
  const { text } = await service.api.withKey().get('/metrics');
  const samples = [...text.matchAll(/^(callbackd_\S+) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, series, value]) => [series, Number(value)]));
}

// This runs first and alone, so that no other test adds to the counts.
it('counts attempts and outcomes, under no label that holds a tenant, host or id', async () => {
  const request = { tenant: 'shop-42', reference: 'order-1', body: 'personal' };
  await ended({
    ...request,
    id: 'pay-1',
    url: receiver.url('/m1?name=personal', { status: 500, body: 'personal' }, 200),
    ladder: ['100ms'],
  });
  await ended({ ...request, id: 'pay-2', url: receiver.url('/m2', 410) });
  await service.produce('not json', { ...request, id: 'pay-3', url: receiver.url('/m3'), delay: '12m' });
  const tier = `{topic="${service.prefix}.retry.10m"}`;
  const isSettled = (metrics) =>
    metrics[`callbackd_consumer_lag${tier}`] === 1 &&
    metrics[`callbackd_consumer_lag{topic="${service.prefix}.requested"}`] === 0;
  const metrics = await until(async () => [await scrape()].find(isSettled), { everyMs: 250 });

  expect(metrics).toMatchObject({
    'callbackd_attempts_total{result="acknowledged"}': 1,
    'callbackd_attempts_total{result="bad_status"}': 2,
    'callbackd_attempts_total{result="timeout"}': 0,
    'callbackd_outcomes_total{status="delivered",reason=""}': 1,
    'callbackd_outcomes_total{status="failed",reason="gone"}': 1,
    'callbackd_outcomes_total{status="rejected",reason="undecodable"}': 1,
    callbackd_attempt_duration_seconds_count: 3,
    callbackd_attempt_lateness_seconds_count: 3,
    callbackd_breakers_open: 0,
    callbackd_reconciled_total: 0,
    [`callbackd_overdue_seconds${tier}`]: 0,
  });
  const series = Object.keys(metrics).join('\n');
  expect(new Set(series.match(/\w+(?==")/g))).toEqual(new Set(['result', 'status', 'reason', 'le', 'topic']));
  expect(series).not.toMatch(/shop-42|127\.0|pay-/);
  expect(series.match(/callbackd_consumer_lag/g)).toHaveLength(12);

  expect(service.logs.filter(({ msg, id }) => msg === 'attempt' && id === 'pay-1')).toMatchObject([
    { tenant: 'shop-42', attempt: 1, result: 'bad_status', statusCode: 500, status: 'retrying' },
    { tenant: 'shop-42', attempt: 2, result: 'acknowledged', statusCode: 200, status: 'delivered' },
  ]);
  expect(service.logs).toHaveLength(service.output.length);
  expect(service.output.join()).not.toContain('personal');
});

describe.concurrent('a trace', () => {
  it('continues through every attempt, to the receiver and onto the outcome', async () => {
    const [traceId, traceparent] = traceOf('a');
    const url = receiver.url('/traced?token=secret', 500, 503, 200);
    const value = JSON.stringify({ id: 'traced', url, body: {}, ladder: ['100ms', '100ms'] });
    await service.topics.send('requested', [{ value, headers: { traceparent } }]);
    await service.outcome('traced');
    const spans = await until(() => spansOf(traceId).length === 3 && spansOf(traceId));

    expect(spans.map((span) => span.parentSpanId)).toEqual([PARENT, PARENT, PARENT]);
    expect(spans.map(valuesOf)).toMatchObject([
      { 'callbackd.attempt': 1, 'error.type': 'bad_status', 'http.response.status_code': 500 },
      { 'callbackd.attempt': 2, 'http.response.status_code': 503 },
      { 'callbackd.attempt': 3, 'callbackd.id': 'traced', 'http.response.status_code': 200 },
    ]);
    const received = new Set(receiver.at('/traced').map(({ headers }) => headers.traceparent));
    expect([...received]).toEqual(spans.map(({ spanId }) => `00-${traceId}-${spanId}-01`));
    expect(outcomeHeaders('traced')).toEqual({ traceparent });
    expect(service.logs.filter((line) => line.traceId === traceId)).toHaveLength(3);
    expect(valuesOf(exported()[0].resource)['service.name']).toBe('callbacks-eu');
    expect(JSON.stringify(spans)).not.toContain('secret');
  });

  it('continues from an HTTP call, and is passed on even if it is not sampled', async () => {
    const [traceId, traceparent] = traceOf('b', '00');
    await service.api.request(
      'POST',
      '/v1/callbacks',
      { id: 'http', url: receiver.url('/http'), body: {} },
      { traceparent },
    );
    await service.outcome('http');
    expect(receiver.at('/http')[0].headers.traceparent).toMatch(new RegExp(`^00-${traceId}-\\w{16}-00$`));
    expect(outcomeHeaders('http')).toEqual({ traceparent });
  });

  it('starts anew if the header is broken', async () => {
    const value = JSON.stringify({ id: 'broken', url: receiver.url('/broken'), body: {} });
    await service.topics.send('requested', [{ value, headers: { traceparent: 'what\r\never' } }]);
    expect(await service.outcome('broken')).toMatchObject({ status: 'delivered' });
    const traceId = String(receiver.at('/broken')[0].headers.traceparent).slice(3, 35);
    expect((await until(() => spansOf(traceId)[0])).parentSpanId).toBeUndefined();
  });
});
