import { describe, expect, it } from 'vitest';
import { callbackPageSchema, callbackSchema } from '../../../../src/modules/portal/callbacks/callbacks.schemas.js';
import { endpointSchema } from '../../../../src/modules/portal/endpoints/endpoints.schemas.js';
import { LIMITS } from '../../../../src/modules/portal/limits.js';
import { portalSession } from '../../../support/portal.js';
import { startReceiver } from '../../../support/receiver.js';
import { checkSample, SAMPLE_CASES } from '../../../support/samples.js';
import { until } from '../../../support/until.js';
import { checkedBody, ended, expectProblem, keyless, pathOf, receiver, service } from '../shared-service.js';

const ORDERS = '/endpoints/orders';
const times = (count: number) => Array.from({ length: count }, (_, index) => index);

/** Registers a tenant that may call loopback, with the endpoint `orders`, and returns a session of it. */
async function merchant(tenant: string, endpoint = {}, session = {}) {
  await service.api.put(`/v1/tenants/${tenant}`, { allowNetworks: ['127.0.0.1'] });
  await service.api.put(`/v1/tenants/${tenant}${ORDERS}`, { url: receiver.url(`/${tenant}`), ...endpoint });
  return portalSession(service, tenant, session);
}

const shown = (portal, path: string, holds) =>
  until(async () => [(await portal.get(path)).body].find(holds), { everyMs: 200, what: `${path} to show ${holds}` });

function expectRefusal(reply, status: number, code: string) {
  expectProblem(reply, status);
  expect(reply.body.code).toBe(code);
}

describe.concurrent('a portal session', () => {
  it("has its token in the link's fragment, and nowhere in MongoDB or the log", async () => {
    const { url, token, expiresAt, get } = await portalSession(service, 'p-token', { user: 'owner', locale: 'zh-CN' });
    expect(url).toBe(`${service.url}/portal/#locale=zh-CN&token=${token}`);
    expect(Date.parse(expiresAt) - Date.now()).toBeGreaterThan(3_500_000);
    expect((await get('/session')).body).toMatchObject({ tenant: 'p-token', user: 'owner', readOnly: false });
    const stored = await Promise.all(
      ['portalSessions', 'audit'].map((name) => service.db.collection(name).find().toArray()),
    );
    expect(JSON.stringify([stored, service.output])).not.toContain(token.slice(-20));
  });

  it('says that it has expired, and lasts 7 days at most', async () => {
    const portal = await portalSession(service, 'p-expiry', { expiresIn: '1s' });
    expect((await shown(portal, '/session', (body) => body.code)).code).toBe('session_expired');
    expectProblem(await service.api.post('/v1/tenants/p-expiry/portal-sessions', { expiresIn: '8d' }), 400, /7d/);
  });

  it("ends when all of its tenant's are revoked, but not through another tenant's path", async () => {
    const [own, other] = await Promise.all(['p-all', 'p-other'].map((tenant) => portalSession(service, tenant)));
    expectProblem(await service.api.delete(`/v1/tenants/p-all/portal-sessions/${other.id}`), 404);
    await service.api.delete('/v1/tenants/p-all/portal-sessions');
    expectRefusal(await own.get('/session'), 401, 'session_revoked');
    expect((await other.get('/session')).status).toBe(200);
  });

  it('works on an instance of the role portal, which serves nothing else, until it is revoked on another', async () => {
    const { token, id } = await merchant('p-role');
    const instance = await service.another({ role: 'portal' });
    const send = () => instance.api.withKey(token).post(`/portal/v1${ORDERS}/test`);
    expect((await send()).status).toBe(202);
    await receiver.received('/p-role');
    for (const path of ['/', '/v1/tenants', '/metrics', '/openapi.json'])
      expectProblem(await instance.api.get(path), 404);
    await service.api.delete(`/v1/tenants/p-role/portal-sessions/${id}`);
    expectRefusal(await send(), 401, 'session_revoked');
    await instance.stop();
  });

  it('ends with its tenant, and the next tenant of that name sees nothing of the first', async () => {
    const first = await merchant('p-reused');
    await ended({ id: 'old', tenant: 'p-reused', endpoint: 'orders' });
    const { body: replay } = await first.post('/replays', { from: '2026-01-01' });
    await service.api.delete('/v1/tenants/p-reused');
    const second = await merchant('p-reused');
    expectRefusal(await first.get('/session'), 401, 'session_revoked');
    expect((await second.get('/callbacks')).body.items).toEqual([]);
    expectProblem(await second.get('/callbacks/old'), 404);
    expectProblem(await second.get(`/replays/${replay.id}`), 404);
  });
});

describe.concurrent("a merchant's callbacks", () => {
  it("are those to endpoints and to the session's hosts, in a search, by id and in a replay", async () => {
    const tenant = 'p-hosts';
    const portal = await merchant(tenant, { url: receiver.url('/p-hosts', 500) }, { hosts: ['*.shop.localhost'] });
    const failing = { tenant, reference: 'order-7', maxAttempts: 1 };
    const at = (host: string) => `http://${host}:${receiver.port}/p-hosts`;
    await Promise.all([
      ended({ ...failing, id: 'endpoint', endpoint: 'orders' }),
      ended({ ...failing, id: 'own', url: at('www.shop.localhost') }),
      ended({ ...failing, id: 'ledger', url: at('ledger.localhost') }),
    ]);

    const { items } = checkedBody(callbackPageSchema, await portal.get('/callbacks?q=order-7'));
    expect(items.map(({ id }) => id).sort()).toEqual(['endpoint', 'own']);
    expect(checkedBody(callbackSchema, await portal.get('/callbacks/own')).attempts).toMatchObject([
      { statusCode: 500 },
    ]);
    expect((await portal.get('/callbacks/ledger')).text).toBe((await portal.get('/callbacks/unknown')).text);
    expectProblem(await portal.post('/callbacks/ledger/retry'), 404);

    const { body: replay } = await portal.post('/replays', { from: new Date(Date.now() - 3_600_000) });
    expect(await shown(portal, `/replays/${replay.id}`, (it) => it.finishedAt)).toMatchObject({
      matched: 2,
      queued: 2,
    });
    expect((await service.api.get(pathOf('ledger', tenant))).body.round).toBe(1);
  });

  it("leave out an attempt that an operator sent to one of the platform's own hosts", async () => {
    const portal = await merchant('p-rerouted');
    await ended({ id: 'pay', tenant: 'p-rerouted', endpoint: 'orders' });
    await service.api.post(pathOf('pay', 'p-rerouted', 'retry'), { url: `http://debug.localhost:${receiver.port}/` });
    const callback = await shown(portal, '/callbacks/pay', (it) => it.totalAttempts === 2);
    expect(callback.attempts).toHaveLength(1);
    expect(JSON.stringify([callback, (await portal.get('/callbacks')).body])).not.toContain('debug');
  });

  it('can be sent again, but not to a new address, and not if scheduled or cancelled', async () => {
    const tenant = 'p-retry';
    const portal = await merchant(tenant, {}, { user: 'owner' });
    await service.api.post('/v1/callbacks', { id: 'later', tenant, endpoint: 'orders', delay: '1h' });
    await ended({ id: 'done', tenant, endpoint: 'orders' });
    await shown(portal, '/callbacks/later', (it) => it.status === 'scheduled');
    expectRefusal(await portal.post('/callbacks/later/retry'), 409, 'cannot_resend');
    await service.api.post(pathOf('later', tenant, 'cancel'));
    await shown(portal, '/callbacks/later', (it) => it.status === 'cancelled');
    expectRefusal(await portal.post('/callbacks/later/retry'), 409, 'cannot_resend');
    expectProblem(await portal.post('/callbacks/done/retry', { url: receiver.url('/elsewhere') }), 400, /same address/);

    await portal.post('/callbacks/done/retry');
    await receiver.received('/p-retry', 2);
    const { items } = (await service.api.get(`/v1/audit?tenant=${tenant}&action=callback.retry`)).body;
    expect(items).toMatchObject([{ actor: { kind: 'merchant', name: 'owner' }, target: 'done' }]);
  });
});

describe.concurrent("a merchant's endpoint", () => {
  it.each(['policy', 'signing', 'tls', 'ratePerSecond', 'paused'])('does not take the field %s', async (field) => {
    const portal = await portalSession(service, 'p-fields');
    expectProblem(await portal.put(ORDERS, { url: receiver.origin, [field]: null }), 400, field);
  });

  it('may not use CALLBACKD_ALLOW_NETWORKS, at the save or at a later attempt', async () => {
    const portal = await merchant('p-guard');
    await portal.patch(ORDERS, { url: receiver.url('/p-guard-own') });
    await service.api.patch('/v1/tenants/p-guard', { allowNetworks: null });
    expectProblem(await portal.put('/endpoints/new', { url: receiver.origin }), 400, /not a public address/);

    expect(await ended({ id: 'pay', tenant: 'p-guard', endpoint: 'orders' })).toMatchObject({
      reason: 'blocked_address',
    });
    expect(receiver.at('/p-guard-own')).toEqual([]);
    expect((await portal.get('/callbacks/pay')).body.attempts).toMatchObject([
      { error: 'blocked_address', detail: null },
    ]);
  });

  it("leaves staff's credentials behind when it moves, and gets a test with the type's example", async (test) => {
    const elsewhere = await startReceiver();
    test.onTestFinished(() => elsewhere.close());
    const auth = { type: 'basic', username: 'platform-user', password: 'staff-password' };
    const portal = await merchant('p-move', { auth, headers: { 'x-api-key': 'staff-key' } });
    const before = checkedBody(endpointSchema, await portal.get(ORDERS));
    expect([before.auth, before.platformCredentials]).toEqual([{ type: 'basic' }, ['auth', 'headers.x-api-key']]);

    await portal.patch(ORDERS, { url: elsewhere.url('/hook') });
    expect((await portal.post(`${ORDERS}/test`, { type: 'payment.succeeded' })).status).toBe(202);
    await portal.post(`${ORDERS}/test`, { type: 'refund.succeeded' });
    const [json, form] = (await elsewhere.received('/hook', 2)).toSorted((a, b) => Number(b.text > a.text) - 0.5);
    expect([json.text, form.text]).toEqual(['{"order":"1001","note":"已支付"}', 'out_trade_no=1001&refund=1']);
    expect(form.headers).toMatchObject({ 'webhook-test': 'true', 'content-type': 'application/x-www-form-urlencoded' });
    expect(Object.keys(json.headers).join()).not.toMatch(/authorization|x-api-key/);
    expectProblem(await portal.post(`${ORDERS}/test`, { type: 'payout.sent' }), 400, /event types/);
  });

  it('shows since when it fails, and how many callbacks wait for it', async () => {
    const portal = await merchant('p-health', { url: receiver.url('/p-health', 500) });
    await service.api.post(
      '/v1/callbacks',
      times(3).map(() => ({ tenant: 'p-health', endpoint: 'orders', ladder: ['1h'] })),
    );
    const endpoint = await shown(portal, ORDERS, ({ state, open }) => state === 'failing' && open === 3);
    expect(endpoint).toMatchObject({ failingSince: expect.any(String), lastStatusCode: 500 });
  });

  it("can be resumed after the merchant's own pause, but not after staff's, not even by removing it", async () => {
    const portal = await merchant('p-pause');
    expect((await portal.post(`${ORDERS}/pause`)).body).toMatchObject({ state: 'paused', pausedBy: 'merchant' });
    expectRefusal(await portal.post(`${ORDERS}/test`), 409, 'endpoint_paused');
    expect((await portal.post(`${ORDERS}/resume`)).body).toMatchObject({ state: 'healthy', pausedBy: null });

    await service.api.post(`/v1/tenants/p-pause${ORDERS}/pause`);
    await portal.post(`${ORDERS}/pause`);
    expect((await portal.put(ORDERS, { url: receiver.origin })).body).toMatchObject({
      paused: true,
      pausedBy: 'platform',
    });
    expectRefusal(await portal.post(`${ORDERS}/resume`), 403, 'paused_by_platform');
    expectRefusal(await portal.delete(ORDERS), 403, 'paused_by_platform');
  });

  it.each(Object.keys(SAMPLE_CASES))("can be the portal's sample in Node, with %s", (name) =>
    checkSample(service.api, 'Node', name),
  );
});

describe.concurrent("a tenant's limits in the portal", () => {
  const statusesOf = async (replies) =>
    (await Promise.all<any>(replies)).map(({ status }) => status).sort((a, b) => a - b);
  const count = (statuses: number[], status: number) => statuses.filter((each) => each === status).length;

  it('hold for endpoints that are added at the same time, and leave those that exist editable', async () => {
    const portal = await merchant('p-many');
    const put = (name) => portal.put(`/endpoints/e${name}`, { url: receiver.origin });
    await Promise.all(times(LIMITS.endpoints - 3).map(put));
    expect(await statusesOf(['a', 'b', 'c', 'd'].map(put))).toEqual([200, 200, 400, 400]);
    expect((await put(1)).status).toBe(200);
  });

  it('hold for tests, over all its sessions', async () => {
    const sessions = [await merchant('p-tests'), await portalSession(service, 'p-tests')];
    const statuses = await statusesOf(
      times(LIMITS.testsPerMinute + 3).map((n) => sessions[n % 2].post(`${ORDERS}/test`)),
    );
    expect([count(statuses, 202), count(statuses, 429)]).toEqual([LIMITS.testsPerMinute, 3]);
  });

  it('hold for calls, and another tenant does not notice', async () => {
    const [noisy, quiet] = await Promise.all(['p-noisy', 'p-quiet'].map((tenant) => portalSession(service, tenant)));
    const burst = async () =>
      (await Promise.all(times(LIMITS.burst).map(() => noisy.request('GET', '/event-types')))).find(
        ({ status }) => status !== 200,
      );
    const refused = await until(burst, { everyMs: 0 });
    expectRefusal(refused, 429, 'too_many_calls');
    expect(refused.headers.get('retry-after')).toBe('1');
    expect((await quiet.get('/event-types')).status).toBe(200);
  });

  it('allow one replay at a time', async () => {
    const tenant = 'p-replays';
    const portal = await merchant(tenant, { url: receiver.url('/p-replays', 500) });
    // At the portal's pace, this many keep a replay running for two seconds.
    const ids = times(50).map((n) => `pay-${n}`);
    await service.api.post(
      '/v1/callbacks',
      ids.map((id) => ({ id, tenant, endpoint: 'orders', maxAttempts: 1 })),
    );
    await Promise.all(ids.map((id) => service.outcome({ tenant, id })));
    const start = () => portal.post('/replays', { from: '2026-01-01', endpoint: 'orders' });

    expect(await statusesOf([start(), start(), start()])).toEqual([201, 429, 429]);
    expectRefusal(await start(), 429, 'replay_running');
    await shown(portal, '/replays', ({ items }) => items[0].status === 'completed');
    expect((await portal.post('/replays', { from: new Date(Date.now() + 60_000) })).body).toMatchObject({ matched: 0 });
  });
});

describe.concurrent("the portal's page", () => {
  it('may be framed by frameAncestors, unlike the console and both APIs', async () => {
    const { status, headers } = await keyless().get('/portal/');
    expect([status, headers.get('x-frame-options')]).toEqual([200, null]);
    expect(headers.get('content-security-policy')).toMatch(
      /default-src 'self'.*frame-ancestors https:\/\/dashboard\.pay\.example$/,
    );
    for (const path of ['/', '/v1/key', '/portal/v1/session', '/portal/unknown']) {
      const reply = await keyless().get(path);
      expect(reply.headers.get('content-security-policy'), path).toContain("frame-ancestors 'none'");
      expect(reply.headers.get('x-frame-options'), path).toBe('DENY');
    }
  });

  it("ships none of the console's pages", async () => {
    const [, script] = /src="\.\/(assets\/.+?\.js)"/.exec((await keyless().get('/portal/')).text)!;
    const { text } = await keyless().get(`/portal/${script}`);
    expect(text).toContain('Signing secret');
    expect(text).not.toMatch(/CALLBACKD_|Is it us or them|callbackd\.key|\b[Tt]iers?\b/);
  });
});
