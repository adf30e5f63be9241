import { describe, expect, it } from 'vitest';
import { freePort } from '../../../../src/dev/servers/ports.js';
import { until } from '../../../support/until.js';
import { expectProblem, receiver, service } from '../shared-service.js';

describe.concurrent('health', () => {
  it('is alive and ready', async () => {
    for (const path of ['/healthz', '/readyz'])
      expect((await service.api.withKey().get(path)).body).toEqual({ status: 'ok' });
  });

  it('is ready in the role api while Kafka is unavailable, and serves search and pause', async () => {
    const env = { CALLBACKD_KAFKA_BROKERS: `127.0.0.1:${await freePort()}` };
    const { api } = await service.another({ env, role: 'api' });
    expect((await api.get('/readyz')).body).toEqual({ status: 'ok', impaired: expect.stringMatching(/^Kafka: /) });
    expect((await api.get('/v1/callbacks?reference=order-1')).status).toBe(200);
    expect((await api.post('/v1/tenants/without-kafka/pause')).body).toMatchObject({ paused: true });
  });

  it('is alive but not ready without Kafka and MongoDB, and names the one that a call needs', async () => {
    const nobody = `127.0.0.1:${await freePort()}`;
    const env = { CALLBACKD_KAFKA_BROKERS: nobody, CALLBACKD_MONGODB_URL: `mongodb://ann:hunter2@${nobody}/x` };
    const { api, output } = await service.another({ env, role: 'api', ready: false });
    await until(async () => (await api.get('/healthz').catch(() => undefined))?.status === 200, { everyMs: 200 });
    const [ready, read, sent, tiers, metrics] = await Promise.all([
      api.get('/readyz'),
      api.get('/v1/callbacks/x'),
      api.post('/v1/callbacks', { url: receiver.url('/away'), body: {} }),
      api.get('/v1/tiers'),
      api.get('/metrics'),
    ]);
    expectProblem(ready, 503, /MongoDB: /);
    expectProblem(read, 503, /MongoDB/);
    expectProblem(sent, 503, /Kafka/);
    expectProblem(tiers, 503);
    expect(sent.headers.get('retry-after')).toBe('2');
    expect(metrics.text).toContain('callbackd_attempts_total');
    expect(ready.text + output.join()).not.toContain('hunter2');
  });
});
