import { once } from 'node:events';
import { get } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, describe, expect, it } from 'vitest';
import { startReceiver } from '../../support/receiver.js';
import { KEYS, startService } from '../../support/service.js';
import { until } from '../../support/until.js';

const receiver = await startReceiver();
const service = await startService();
afterAll(() => Promise.all([service.close(), receiver.close()]));

/** Records on one key share a partition, so they are read in this order. */
const produceInOrder = (key, ...values) =>
  service.topics.send(
    'requested',
    values.map((value) => ({ key, value: typeof value === 'string' ? value : JSON.stringify(value) })),
  );

describe.concurrent('a record on the requested topic', () => {
  it('reaches the receiver with the bytes that the producer wrote', async () => {
    const body = '{"order": 9007199254740993,  "amount":10.10, "note":"caf\\u00e9 订单"}';
    const url = receiver.url('/bytes?b=2&a=%7e');
    await service.produce(`{"id":"bytes","url":"${url}","method":"PUT","headers":{"X-Shop":"42"},"body":${body}}`);

    const [request] = await receiver.received('/bytes');
    expect(request).toMatchObject({ method: 'PUT', url: '/bytes?b=2&a=%7e', text: body });
    expect(request.headers).toMatchObject({
      'x-shop': '42',
      'content-type': 'application/json',
      'callbackd-attempt': '1',
      'webhook-id': expect.stringMatching(/^cb_/),
    });
  });

  it('is retried through a tier, and ends in an outcome with every field', async () => {
    const named = { id: 'flaky', tenant: 'shop-42', reference: 'order-1001', type: 'payment.succeeded' };
    await service.produce({ ...named, url: receiver.url('/flaky', 500, 200), body: {}, metadata: { region: 'eu' } });

    const outcome = await service.outcome('flaky');
    const [first, second, ...more] = receiver.at('/flaky');
    expect(more).toEqual([]);
    expect(second.at - first.answeredAt!).toBeGreaterThanOrEqual(5000);
    expect(second.headers).toMatchObject({ 'callbackd-attempt': '2', 'webhook-id': first.headers['webhook-id'] });
    const time = expect.stringMatching(/^\d{4}-.*Z$/);
    expect(outcome).toEqual({
      ...named,
      eventId: expect.any(String),
      requestId: 'flaky',
      webhookId: first.headers['webhook-id'],
      endpoint: null,
      policy: 'default',
      host: expect.stringContaining('127.0.0.1'),
      status: 'delivered',
      reason: null,
      round: 1,
      attempts: 2,
      totalAttempts: 2,
      lastStatusCode: 200,
      lastError: null,
      lastDurationMs: expect.any(Number),
      metadata: { region: 'eu' },
      requestedAt: time,
      dueAt: time,
      firstAttemptAt: time,
      finishedAt: time,
    });
    expect(service.outcomeRecords.map(({ key }) => key)).toContain(outcome.webhookId);
  });

  it('fails as exhausted at the end of its ladder', async () => {
    await service.produce({ id: 'down', url: receiver.url('/down', 500), body: {}, ladder: ['1s', '1s'] });

    expect(await service.outcome('down')).toMatchObject({ status: 'failed', reason: 'exhausted', attempts: 3 });
    expect(receiver.at('/down')).toHaveLength(3);
  });

  it('is sent once, however often it is repeated', async () => {
    const request = { id: 'repeat', url: receiver.url('/repeat'), body: {} };
    await produceInOrder('repeat', request, request);
    await service.outcome('repeat');
    await produceInOrder('repeat', request, { id: 'after-repeat', url: receiver.url('/after'), body: {}, delay: '1s' });
    await service.outcome('after-repeat');

    expect(receiver.at('/repeat')).toHaveLength(1);
    expect(service.outcomes.filter(({ id }) => id === 'repeat')).toHaveLength(1);
  });

  it('is rejected if it cannot be used, and the next record goes out', async () => {
    const bad = JSON.stringify({ id: 'bad', url: 'ftp://shop.example/notify', body: {} });
    await produceInOrder('mixed', 'not json', bad, { id: 'good', url: receiver.url('/good'), body: {} });

    expect(await service.outcome('good')).toMatchObject({ status: 'delivered' });
    expect(await service.outcome('bad')).toMatchObject({ status: 'rejected', reason: 'invalid', round: 0 });
    await until(() => service.rejected.length >= 2);
    const byReason = Object.fromEntries(service.rejected.map((record) => [record.headers['callbackd-reason'], record]));
    expect(String(byReason.undecodable.value)).toBe('not json');
    expect(String(byReason.invalid.value)).toBe(bad);
    expect(byReason.invalid).toMatchObject({
      key: 'mixed',
      headers: { 'callbackd-error': expect.stringMatching(/url/) },
    });
  });

  it.each(['.', '..'])('with the id %s can be looked up by a client that does not normalize the path', async (id) => {
    await service.produce({ id, url: receiver.url('/dots'), body: {} });
    await service.outcome(id);

    const options = { path: `/v1/callbacks/${id}`, headers: { authorization: `Bearer ${KEYS.read}` } };
    const [reply] = await once(get(service.url, options), 'response');
    expect(await json(reply)).toMatchObject({ id, status: 'delivered' });
  });

  it('can be looked up, but only with a key', async () => {
    await service.produce({ id: 'seen', url: receiver.url('/seen', { body: 'thanks' }), body: {} });
    await service.outcome('seen');

    expect((await service.api.withKey().get('/v1/callbacks/seen')).status).toBe(401);
    expect((await service.api.withKey('wrong').get('/v1/callbacks/seen')).status).toBe(401);
    expect((await service.api.get('/v1/callbacks/never-produced')).status).toBe(404);
    expect((await service.api.get('/v1/callbacks/seen')).body).toMatchObject({
      id: 'seen',
      status: 'delivered',
      attempts: [{ round: 1, number: 1, statusCode: 200, response: 'thanks' }],
    });
  });
});

describe('the process', () => {
  it.each(['/healthz', '/readyz'])('answers %s without a key', async (path) => {
    expect((await service.api.withKey().get(path)).status).toBe(200);
  });

  it('logs JSON, with one line for each attempt', () => {
    expect(service.logs).toHaveLength(service.output.length);
    expect(service.logs.filter((line) => line.id === 'down' && line.attempt).map((line) => line.attempt)).toEqual([
      1, 2, 3,
    ]);
  });

  it('finishes the attempt in flight on SIGTERM, commits and exits 0', async () => {
    await service.produce({ id: 'draining', url: receiver.url('/draining', { delayMs: 3000 }), body: {} });
    await receiver.received('/draining');

    expect(await service.stop()).toBe(0);
    expect(await service.outcome('draining')).toMatchObject({ status: 'delivered', attempts: 1 });

    const { admin } = service.topics;
    const topic = `${service.prefix}.requested`;
    const groups = (await admin.listGroups()).groups.filter(({ groupId }) => groupId.startsWith(service.prefix));
    const commits = await Promise.all(groups.map(({ groupId }) => admin.fetchOffsets({ groupId, topics: [topic] })));
    const total = (partitions) => partitions.reduce((sum, { offset }) => sum + Math.max(Number(offset), 0), 0);
    expect(total(commits.flatMap(([{ partitions }]) => partitions))).toBe(total(await admin.fetchTopicOffsets(topic)));
  });
});
