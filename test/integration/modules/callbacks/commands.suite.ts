import { describe, expect, it } from 'vitest';
import { callbackSchema } from '../../../../src/modules/callbacks/callbacks.schemas.js';
import { until } from '../../../support/until.js';
import { ended, expectProblem, checkedBody, pathOf, receiver, service } from '../shared-service.js';

// Each callback has a tenant of its own name, so that a slow one holds up no other.
const act = (action: string, id: string, body?: object) => service.api.post(pathOf(id, id, action), body);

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
  await service.api.post('/v1/callbacks', { id, tenant: id, body: {}, delay: '1h', ...fields });
  await until(async () => (await service.api.get(pathOf(id, id))).body.status === 'scheduled');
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
    expect(await applied('retry', 'typo', { url: corrected })).toMatchObject({ url: corrected, originalUrl: shown });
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
