import { describe, expect, it } from 'vitest';
import { callbackSchema } from '../../../../src/modules/callbacks/callbacks.schemas.js';
import { until } from '../../../support/until.js';
import { ended, expectProblem, checkedBody, pathOf, receiver, service } from '../shared-service.js';

const tenant = 'shop';
const get = async (id: string) => checkedBody(callbackSchema, await service.api.get(pathOf(id, tenant)));
const post = (body: unknown) => service.api.post('/v1/callbacks', body);

describe.concurrent('POST /v1/callbacks', () => {
  it("gives the receiver the caller's bytes, whatever content type the call has", async () => {
    const body = '{"n": 9007199254740993, "amount": 10.10}';
    const reply = await service.api.request(
      'POST',
      '/v1/callbacks',
      `\uFEFF{"id": 9007199254740993, "url": "${receiver.url('/bytes')}", "body": ${body}}\n`,
      { 'content-type': 'application/x-www-form-urlencoded' },
    );
    expect([reply.status, reply.body]).toEqual([202, { id: '9007199254740993', tenant: 'default' }]);
    expect((await receiver.received('/bytes'))[0].text).toBe(body);
  });

  it('accepts an array, and generates an id for each request that has none', async () => {
    const request = { tenant, url: receiver.url('/unnamed'), body: {} };
    const { status, body } = await post([request, request, { ...request, id: 'named' }]);
    expect(status).toBe(202);
    expect(new Set(body.map(({ id }) => id)).size).toBe(3);
    expect(body[2]).toEqual({ id: 'named', tenant });
    for (const receipt of body) expect(await service.outcome(receipt)).toMatchObject({ status: 'delivered' });
    expect(await post([])).toMatchObject({ status: 202, body: [] });
  });

  it("keeps an array's order under an ordering key", async () => {
    const bodies = ['1', '2', '3', '4', '5', '6'];
    await post(bodies.map((body) => ({ tenant, orderingKey: 'one', url: receiver.url('/ordered'), body })));
    expect((await receiver.received('/ordered', 6)).map(({ text }) => text)).toEqual(bodies);
  });

  it('accepts none of an array if one request is invalid, and says which', async () => {
    const request = { tenant, orderingKey: 'none', url: receiver.url('/none'), body: 'refused' };
    const reply = await post([request, { ...request, delay: 5 }, { ...request, policy: 'alipy' }]);
    expectProblem(reply, 400, /index 1: delay 5 has no unit.*index 2: .*write alipay/);
    expect(reply.body.errors.map(({ field }) => field)).toEqual(['1', '2']);
    await ended({ ...request, body: 'taken' });
    expect(receiver.at('/none').map(({ text }) => text)).toEqual(['taken']);
  });

  const url = 'http://127.0.0.1:1/';
  it.each([
    ['no body', undefined, 400, /empty/],
    ['broken JSON', '{"url": ', 400, /not JSON/],
    ['a broken array', '[{"url": "x"},', 400, /not JSON/],
    ['a number', '42', 400, /is a number/],
    ['no address', { body: {} }, 400, /url is missing/],
    ['a misnamed body', { url, payload: {} }, 400, /payload/],
    ['a command', { action: 'cancel', id: 'x' }, 400, /\/cancel/],
    ['an unknown endpoint', { endpoint: 'nowhere', body: {} }, 400, /no endpoint "nowhere"/],
    ['a date too far ahead', { url, body: {}, deliverAt: '2999-01-01T00:00:00Z' }, 400, /366 days/],
    ['a request over 1 MiB', { url, body: 'x'.repeat(2 ** 20) }, 400, /1 MiB/],
    ['too many requests', Array.from({ length: 1001 }, () => ({ url })), 413, /limit of 1000/],
  ])('refuses %s', async (_, body, status, detail) => expectProblem(await post(body), status, detail));
});

describe.concurrent('GET /v1/callbacks/{id}', () => {
  it('shows the request, each attempt, and why an attempt was not acknowledged', async () => {
    const url = receiver.url('/shown?a=1', { body: 'OK' }, { body: 'success' });
    const request = { id: 'shown', tenant, reference: 'order-1', type: 'paid', url, metadata: { a: 'b' } };
    const outcome = await ended({ ...request, body: { n: 1 }, policy: 'alipay', ladder: ['100ms'], colour: 'red' });
    expect(await get('shown')).toMatchObject({
      ...request,
      body: '{"n":1}',
      policy: 'alipay',
      ladder: ['100ms'],
      maxAttempts: 2,
      status: 'delivered',
      nextAttemptAt: null,
      webhookId: outcome.webhookId,
      requestedAt: outcome.requestedAt,
      finishedAt: outcome.finishedAt,
      warnings: [expect.stringContaining('colour')],
      attempts: [
        {
          round: 1,
          number: 1,
          url,
          statusCode: 200,
          response: 'OK',
          error: 'not_acknowledged',
          detail: expect.stringContaining('success'),
        },
        { round: 1, number: 2, url, statusCode: 200, response: 'success', error: null },
      ],
    });
  });

  it('shows when the next attempt is, or that a reply is awaited', async () => {
    await post({ id: 'waits', tenant, url: receiver.url('/waits', 500), body: {}, ladder: ['1h'] });
    const waits = await until(async () => {
      const { body } = await service.api.get(pathOf('waits', tenant));
      return body.status === 'retrying' && body;
    });
    expect((Date.parse(waits.nextAttemptAt) - Date.parse(waits.attempts[0].startedAt)) / 3_600_000).toBeCloseTo(1, 1);

    await post({ id: 'hangs', tenant: 'hangs', url: receiver.url('/hangs', 'hang'), body: {}, timeout: '60s' });
    await receiver.received('/hangs');
    const { body } = await service.api.get(pathOf('hangs', 'hangs'));
    expect(body).toMatchObject({ status: 'pending', waitingFor: 'reply', nextAttemptAt: null });
  });

  it.each([
    ['bytes', { bodyBase64: '//79' }, { body: null, bodyBase64: '//79' }],
    ['a form', { form: { a: '1 +2', 订单: '&' } }, { body: null, form: { a: '1 +2', 订单: '&' } }],
    ['a large body', { body: 'é'.repeat(400_000) }, { body: 'é'.repeat(400_000) }],
    ['an empty body', { body: '' }, { body: '' }],
  ])('shows %s', async (id, content, shown) => {
    await ended({ id, tenant, url: receiver.url('/content'), ...content });
    expect(await get(id)).toMatchObject(shown);
  });

  it.each(['a/b?c#d', '100%', '订单 1', 'a;b=c', '订'.repeat(256)])('finds the id %#', async (id) => {
    await ended({ id, tenant, url: receiver.url('/ids'), body: {} });
    expect((await get(id)).id).toBe(id);
  });

  it('looks in the named tenant only', async () => {
    await ended({ id: 'theirs', tenant, url: receiver.url('/theirs'), body: {} });
    expectProblem(await service.api.get('/v1/callbacks/theirs'), 404, /\?tenant=/);
    expectProblem(await service.api.get(pathOf('theirs', 'other')), 404, /"other"/);
    expectProblem(await service.api.get('/v1/callbacks/100%'), 400, /%25/);
  });

  it("masks a request's credentials in every reply, and logs none", async () => {
    const echo = ({ headers }) => ({ status: 500, body: JSON.stringify(headers) });
    const url = receiver.url('/masked', echo).replace('//', '//ann:hunter2-url@');
    const headers = { 'X-Api-Key': 'hunter2-key', Cookie: 'hunter2-cookie', 'X-Shop': '42' };
    await ended({ id: 'masked', tenant: 'masked', url, headers, body: {}, maxAttempts: 1 });
    const rewriteUrl = { from: receiver.origin, to: 'http://bob:hunter2-new@127.0.0.1:1' };
    const replies = [
      await service.api.get(pathOf('masked', 'masked')),
      await service.api.get('/v1/callbacks?tenant=masked'),
      await service.api.post('/v1/replays', { filter: { tenant: 'masked' }, rewriteUrl, dryRun: true }),
      await service.api.post(pathOf('masked', 'masked', 'retry'), { url: `${url}2` }),
      await post({ url: url.replace('http', 'ftp'), headers }),
      await post('{"headers": {"Authorization": "hunter2-broken"}, oops'),
    ];
    expect(replies[0].body).toMatchObject({
      url: url.replace('hunter2-url', '***'),
      headers: { 'X-Api-Key': '***', Cookie: '***', 'X-Shop': '42' },
    });
    expect(replies.map(({ status }) => status < 300)).toEqual([true, true, true, true, false, false]);
    for (const text of [...replies.map((reply) => reply.text), service.output.join()]) {
      expect(text).not.toContain('hunter2');
      expect(text).not.toContain(btoa('ann:hunter2-url'));
    }
  });
});

describe.concurrent('DELETE /v1/callbacks/{id}', () => {
  it('erases the body, headers, query and replies, and a repeat of the id is still dropped', async () => {
    const url = receiver.url('/erased?name=personal', {
      status: 302,
      body: 'personal',
      headers: { location: '/personal' },
    });
    const request = {
      id: 'erased',
      tenant: 'erased',
      url,
      headers: { 'X-Name': 'personal' },
      body: 'personal',
      maxAttempts: 1,
    };
    await ended(request);
    const path = pathOf('erased', 'erased');
    const erased = checkedBody(callbackSchema, await service.api.delete(path));
    expect(erased).toMatchObject({ erased: true, status: 'failed', body: null, url: receiver.origin });
    expect(erased.attempts).toMatchObject([{ statusCode: 302, response: null, location: null }]);
    expect((await service.api.delete(path)).body).toEqual(erased);

    const stored = await Promise.all([
      service.db.collection('states').findOne({ tenant: 'erased' }, { raw: true }),
      service.db.collection('requests').findOne({ 'accepted.request.tenant': 'erased' }, { raw: true }),
    ]);
    for (const bytes of stored) expect(Buffer.from(bytes as never).toString()).toMatch(/^(?![^]*personal)[^]*erased/);

    expectProblem(await service.api.post(pathOf('erased', 'erased', 'retry')), 409, /erased/);
    expect((await service.api.post('/v1/replays', { filter: { tenant: 'erased' } })).body.matched).toBe(0);
    await service.produce(request, { action: 'retry', tenant: 'erased', id: 'erased' });
    await service.outcome({ id: 'erased', reason: 'unknown_callback' });
    expect(receiver.at('/erased')).toHaveLength(1);
    expect(service.outcomes.filter(({ id }) => id === 'erased')).toHaveLength(2);
  });

  it('refuses an open callback and an unknown one', async () => {
    await post({ id: 'open', tenant, url: receiver.url('/open'), body: 'kept', delay: '1h' });
    await until(async () => (await service.api.get(pathOf('open', tenant))).status === 200);
    expectProblem(await service.api.delete(pathOf('open', tenant)), 409, /cancel it first/);
    expect(await get('open')).toMatchObject({ status: 'scheduled', body: 'kept' });
    expectProblem(await service.api.delete(pathOf('never', tenant)), 404);
  });
});
