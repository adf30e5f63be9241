import { describe, expect, it } from 'vitest';
import { callbackSchema } from '../../../../src/modules/callbacks/callbacks.schemas.js';
import { startReceiver } from '../../../support/receiver.js';
import { until } from '../../../support/until.js';
import { ended, expectProblem, checkedBody, pathOf, receiver, service } from '../shared-service.js';

// Each callback has a tenant of its own name, so that a slow one holds up no other.
const tenantOf = (id: string) => id.split(/[~#]/)[0];
const act = (action: string, id: string, body?: object, headers = {}) =>
  service.api.request('POST', pathOf(id, tenantOf(id), action), body, headers);
const get = async (id: string) => (await service.api.get(pathOf(id, tenantOf(id)))).body;
const putEndpoint = (tenant: string, fields: object, name = 'main') =>
  service.api.put(`/v1/tenants/${tenant}/endpoints/${name}`, fields);

/** On a busy machine a command may be answered with 202, so this repeats it, with one `commandId`, until it is not. */
function settled(action: string, id: string, body = {}) {
  const commandId = crypto.randomUUID();
  return until(async () => {
    const reply = await act(action, id, { commandId, ...body });
    return reply.status !== 202 && reply;
  });
}
const applied = async (...command: Parameters<typeof settled>) =>
  checkedBody(callbackSchema, await settled(...command));

async function scheduled(id: string, fields: object = { url: receiver.url(`/${id}`) }) {
  await service.api.post('/v1/callbacks', { id, tenant: tenantOf(id), body: {}, delay: '1h', ...fields });
  await until(async () => (await get(id)).status === 'scheduled');
}

/** Starts a callback whose first attempt hangs, and returns the function that answers that attempt. */
async function inFlight(id: string) {
  let answer;
  const url = receiver.url(`/${id}`, () => new Promise((resolve) => (answer = resolve)));
  await service.api.post('/v1/callbacks', { id, tenant: id, url, body: {}, timeout: '60s', ladder: ['1h'] });
  await receiver.received(`/${id}`);
  return answer;
}

describe.concurrent('commands', () => {
  it('cancels an open callback, and refuses further commands but a repeat of that cancel', async () => {
    await scheduled('cancel');
    expect(await applied('cancel', 'cancel', { commandId: 'c' })).toMatchObject({ status: 'cancelled' });
    expect(await service.outcome('cancel')).toMatchObject({ status: 'cancelled' });
    expect((await act('cancel', 'cancel', { commandId: 'c' })).status).toBe(200);
    expectProblem(await act('cancel', 'cancel'), 409, /already ended as cancelled/);
    expectProblem(await act('reschedule', 'cancel', { delay: '1m' }), 409, /retry it/);
  });

  it('reschedules later and earlier', async () => {
    await scheduled('move');
    const deliverAt = new Date(Date.now() + 86_400_000).toISOString();
    expect(await applied('reschedule', 'move', { deliverAt })).toMatchObject({ nextAttemptAt: deliverAt });
    await applied('reschedule', 'move', { delay: '0s' });
    expect(await service.outcome('move')).toMatchObject({ status: 'delivered' });
  });

  it('starts one new round for a retry that is repeated', async () => {
    await ended({ id: 'again', tenant: 'again', url: receiver.url('/again', 500, 200), body: {}, maxAttempts: 1 });
    expect(await applied('retry', 'again', { commandId: 'r' })).toMatchObject({ round: 2 });
    await service.outcome({ id: 'again', round: 2, status: 'delivered' });
    const { attempts } = await applied('retry', 'again', { commandId: 'r' });
    expect(attempts).toMatchObject([
      { round: 1, number: 1, statusCode: 500 },
      { round: 2, number: 1, statusCode: 200 },
    ]);
  });

  it('retries to a corrected address, and restores the password that the API showed masked', async () => {
    const url = receiver.url('/typo', 404).replace('//', '//ann:secret@');
    await ended({ id: 'typo', tenant: 'typo', url, body: {}, maxAttempts: 1 });
    const shown = (await service.api.get(pathOf('typo', 'typo'))).body.url;
    expectProblem(
      await act('retry', 'typo', { url: shown.replace(receiver.port, 1) }),
      400,
      /not stored for that origin/,
    );
    const corrected = shown.replace('/typo', '/corrected');
    expect(await applied('retry', 'typo', { url: corrected })).toMatchObject({
      url: corrected,
      originalUrl: shown,
      route: { url: corrected, inPlaceOf: shown, once: false, withCredentials: true },
    });
    expect((await receiver.received('/corrected'))[0].headers.authorization).toBe(`Basic ${btoa('ann:secret')}`);
  });

  it('answers 202 while an attempt is in flight, and applies the command after it', async () => {
    const answer = await inFlight('slow');
    expect(checkedBody(callbackSchema, await act('cancel', 'slow'), 202)).toMatchObject({ waitingFor: 'reply' });
    answer(500);
    expect(await service.outcome('slow')).toMatchObject({ status: 'cancelled', attempts: 1 });
  });

  it('answers a cancel with 409 if the attempt in flight delivered the callback', async () => {
    const answer = await inFlight('late');
    expect((await act('cancel', 'late', { commandId: 'c' })).status).toBe(202);
    answer(200);
    await until(() => service.db.collection('states').findOne({ id: 'late', 'state.commands.id': 'c' }));
    expectProblem(await act('cancel', 'late', { commandId: 'c' }), 409, /delivered/);
    expect((await get('late')).commands).toMatchObject([
      { action: 'cancel', by: 'CALLBACKD_API_KEY', byKind: 'key', result: 'too_late' },
    ]);
  });

  it('sends no second copy for a retry during an attempt that is then acknowledged', async () => {
    const answer = await inFlight('eager');
    expect((await act('retry', 'eager', { commandId: 'r' })).status).toBe(202);
    answer(200);
    await until(async () => (await get('eager')).commands.length > 0);
    expect((await act('retry', 'eager', { commandId: 'r' })).body).toMatchObject({
      status: 409,
      code: 'already_delivered',
    });
    expect(await get('eager')).toMatchObject({ status: 'delivered', round: 1, commands: [{ result: 'too_late' }] });
  });

  it('acts once for one Idempotency-Key, and refuses that key with another body', async () => {
    await ended({ id: 'key', tenant: 'key', url: receiver.url('/key'), body: {} });
    const send = (body?: object) => act('retry', 'key', body, { 'idempotency-key': '"k-1"' });
    await Promise.all([send(), send()]);
    await service.outcome({ id: 'key', round: 2 });
    expect(checkedBody(callbackSchema, await send())).toMatchObject({
      round: 2,
      commands: [{ commandId: 'k-1', newRound: 2 }],
    });
    expectProblem(await send({ url: receiver.url('/other') }), 409, /another body/);
    expect(receiver.at('/key')).toHaveLength(2);
  });

  it('starts one round for two people who send it again from the same stage', async () => {
    await ended({ id: 'both', tenant: 'both', url: receiver.url('/both'), body: {} });
    const body = { ifStage: (await get('both')).stage };
    const replies = await Promise.all([settled('retry', 'both', body), settled('retry', 'both', body)]);
    expect(replies.map(({ status }) => status).sort((a, b) => a - b)).toEqual([200, 409]);
    await service.outcome({ id: 'both', round: 2 });
    expectProblem(await act('retry', 'both', body), 409);
    expect(receiver.at('/both')).toHaveLength(2);
  });

  it('refuses to reschedule into the past or past the expiry, and says so if a producer does the latter', async () => {
    const inHours = (hours: number) => new Date(Date.now() + hours * 3_600_000).toISOString();
    await scheduled('dates', { url: receiver.url('/dates'), expiresAt: inHours(2) });
    expectProblem(await act('reschedule', 'dates', { deliverAt: inHours(-1) }), 400, /has passed/);
    expectProblem(await act('reschedule', 'dates', { deliverAt: inHours(3) }), 409, /never be sent/);
    expect(await get('dates')).toMatchObject({ status: 'scheduled', blockedBy: null, commands: [] });

    await service.produce({ action: 'reschedule', id: 'dates', tenant: 'dates', delay: '3h' });
    await until(async () => (await get('dates')).blockedBy === 'expiry');
  });

  it("returns an endpoint's callback to its endpoint and its credentials in the round after a new address", async () => {
    const url = receiver.url('/home', 410);
    await putEndpoint('home', { url, auth: { type: 'bearer', token: 'token-0123456789' } });
    await ended({ id: 'home', tenant: 'home', endpoint: 'main', body: {}, ladder: ['1h'] });
    const elsewhere = await startReceiver({ otherwise: 500 });
    try {
      const route = { url: elsewhere.url('/once'), inPlaceOf: url, once: true, withCredentials: false };
      expect(await applied('retry', 'home', { url: route.url })).toMatchObject({ route });
      expect((await elsewhere.received('/once'))[0].headers.authorization).toBeUndefined();

      const usual = { url, inPlaceOf: null, once: false, withCredentials: true };
      expect(await applied('cancel', 'home')).toMatchObject({ url: null, route: usual });
      await applied('retry', 'home');
      expect((await receiver.received('/home', 2))[1].headers.authorization).toBe('Bearer token-0123456789');
    } finally {
      await elsewhere.close();
    }
  });

  it('follows an endpoint that moves, even from a new address, and shows that while it waits', async () => {
    await putEndpoint('moving', { url: receiver.url('/moving/1') });
    await scheduled('moving', { endpoint: 'main', ladder: ['1h', '1h'] });
    await applied('retry', 'moving', { url: receiver.url('/moving/once', 500) });
    await until(async () => (await get('moving')).totalAttempts === 1);

    await putEndpoint('moving', { url: receiver.url('/moving/2') });
    await until(async () => (await get('moving')).route.url === receiver.url('/moving/2'));
    await applied('retry', 'moving');
    await service.outcome({ id: 'moving', status: 'delivered', round: 1 });
    expect(receiver.at('/moving/2')).toHaveLength(1);
  });

  it("refuses a new address outside the tenant's allowed hosts, which would end the callback", async () => {
    await service.api.put('/v1/tenants/hosts', { allowHosts: ['shop.example'] });
    await scheduled('hosts');
    await until(async () => (await get('hosts')).route);
    expectProblem(await act('retry', 'hosts', { url: receiver.url('/hosts') }), 400, /allowHosts/);
  });

  it('says what a retried callback waits for', async () => {
    await putEndpoint('waits', { url: receiver.url('/waits') });
    await scheduled('waits#1', { endpoint: 'main', orderingKey: 'order' });
    await scheduled('waits#2', { endpoint: 'main', orderingKey: 'order' });
    const isBlockedBy = (obstacle: string) => until(async () => (await get('waits#2')).blockedBy === obstacle);
    expect(await applied('retry', 'waits#2')).toMatchObject({ blockedBy: 'earlier_callback', behind: 'waits#1' });

    await service.api.post('/v1/tenants/waits/endpoints/main/pause');
    await isBlockedBy('endpoint_paused');
    await service.api.post('/v1/tenants/waits/pause');
    await isBlockedBy('tenant_paused');
    await service.api.delete('/v1/tenants/waits/endpoints/main');
    await isBlockedBy('endpoint_removed');
    expect((await act('retry', 'waits#2')).body).toMatchObject({ status: 409, code: 'endpoint_removed' });
  });

  it('says that a callback waits for a destination that is throttled', async () => {
    const request = { id: 'busy', tenant: 'busy', url: receiver.url('/busy', 429), body: {}, ladder: ['1h'] };
    await service.api.post('/v1/callbacks', request);
    await until(async () => (await get('busy')).blockedBy === 'destination_throttled');
    await applied('cancel', 'busy');
  });

  it('sends a partly failed fan-out again only where it failed, unless told otherwise', async () => {
    await putEndpoint('part', { url: receiver.url('/part/a') }, 'a');
    await putEndpoint('part', { url: receiver.url('/part/b', 410) }, 'b');
    await service.api.post('/v1/callbacks', { id: 'part', tenant: 'part', endpoint: '*', body: {} });
    await Promise.all(['part~a', 'part~b'].map((id) => service.outcome(id)));

    expect((await applied('retry', 'part')).callbacks).toMatchObject([{ round: 1 }, { round: 2 }]);
    await service.outcome({ id: 'part~b', round: 2 });
    expect((await applied('retry', 'part', { includeDelivered: true })).callbacks).toMatchObject([
      { round: 2 },
      { round: 3 },
    ]);
  });

  it('refuses to retry an expired or unrouted callback', async () => {
    await ended({ id: 'old', tenant: 'old', url: receiver.url('/old'), body: {}, expiresAt: '2020-01-01T00:00:00Z' });
    expectProblem(await act('retry', 'old'), 409, /expiresAt/);
    await ended({ id: 'unrouted', tenant: 'unrouted', endpoint: '*', body: {} });
    expectProblem(await act('retry', 'unrouted'), 409, /No endpoint/);
  });

  it("applies a command for a fan-out's id to each of its callbacks", async () => {
    for (const [name, status] of Object.entries({ a: 200, b: 410 })) {
      await service.api.put(`/v1/tenants/fan/endpoints/${name}`, { url: receiver.url(`/fan-${name}`, status) });
    }
    await scheduled('fan', { endpoint: '*' });
    expect(await applied('cancel', 'fan')).toMatchObject({
      status: 'cancelled',
      callbacks: [
        { id: 'fan~a', status: 'cancelled' },
        { id: 'fan~b', status: 'cancelled' },
      ],
    });
    expectProblem(await act('retry', 'fan', { url: receiver.url('/') }), 409, /one of its callbacks/);
    await applied('retry', 'fan');
    await Promise.all(['fan~a', 'fan~b'].map((id) => service.outcome({ id, round: 2 })));
    expect((await service.api.get(pathOf('fan', 'fan'))).body).toMatchObject({ status: 'failed', reason: 'gone' });
    expect((await service.api.get('/v1/callbacks?q=fan')).body.items.map(({ id }) => id).sort()).toEqual([
      'fan~a',
      'fan~b',
    ]);
    expect((await service.api.delete(pathOf('fan', 'fan'))).body.callbacks).toMatchObject([
      { erased: true },
      { erased: true },
    ]);
  });

  it.each([
    ['cancel', undefined, 404, /no callback "nobody"/],
    ['retry', undefined, 404, /no callback/],
    ['reschedule', { delay: '1m' }, 404, /no callback/],
    ['reschedule', undefined, 400, /deliverAt or delay/],
    ['reschedule', { deliverAt: '2030-03-01 10:00' }, 400, /no time zone/],
    ['reschedule', { deliverAt: '2999-03-01T10:00:00Z' }, 400, /366 days/],
    ['reschedule', { delay: 5 }, 400, /no unit/],
    ['retry', { url: 'ftp://shop.example' }, 400, /http or https/],
    ['retry', { action: 'cancel' }, 400, /action: is not known/],
  ])('refuses %s with %j', async (action, body, status, detail) => {
    expectProblem(await act(action, 'nobody', body), status, detail);
  });
});
