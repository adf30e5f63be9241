import { rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Instance } from '../../support/instance.js';
import { newAuthority } from '../../support/merchants/authority.js';
import { startOAuthServer } from '../../support/merchants/oauth-server.js';
import { startProxy } from '../../support/merchants/proxy.js';
import { startTlsReceiver } from '../../support/merchants/tls-receiver.js';
import { type Receiver, startReceiver } from '../../support/receiver.js';
import { KEYS, type Service, startService } from '../../support/service.js';
import type { Consumed } from '../../support/topics.js';
import { until } from '../../support/until.js';

const PROXY_CA = join(tmpdir(), `callbackd-${crypto.randomUUID()}.pem`);

// Every change is made at one instance and every callback is sent by another, through a proxy that speaks TLS.
let service: Service;
let apiInstance: Instance;
let receiver: Receiver;
let proxy: Awaited<ReturnType<typeof startProxy>>;

beforeAll(async () => {
  const authority = await newAuthority('Proxy');
  await writeFile(PROXY_CA, authority.cert);
  proxy = await startProxy('platform:MARKER-proxy', await authority.issue('Egress'));
  receiver = await startReceiver();
  const env = { CALLBACKD_PROXY_URL: proxy.url, NODE_EXTRA_CA_CERTS: PROXY_CA, CALLBACKD_LOG_LEVEL: 'trace' };
  service = await startService({ env, ready: false });
  [apiInstance] = await Promise.all([service.another({ role: 'api' }), service.ready()]);
});
afterAll(async () => {
  proxy?.close();
  await Promise.all([service?.close(), receiver?.close(), rm(PROXY_CA)]);
});

async function register(path: string, settings: object) {
  const reply = await apiInstance.api.put(`/v1/tenants/${path}`, settings);
  expect(reply.status, reply.text).toBe(200);
  return reply.body;
}

/**
 * Waits until the worker knows every change. It catches up before it rejects an unknown endpoint, so this sends one.
 */
async function workerKnows() {
  const id = crypto.randomUUID();
  await service.produce({ id, endpoint: 'none', body: {} });
  expect(await service.outcome(id)).toMatchObject({ status: 'rejected', reason: 'unknown_endpoint' });
}

const shown = async (tenant: string, id: string) =>
  (await apiInstance.api.get(`/v1/callbacks/${id}?tenant=${tenant}`)).body;
const secretOf = (text: string) => `whsec_${btoa(text.padEnd(24, '.'))}`;

describe.concurrent("the tenants' routes", () => {
  it('register, show, change and remove a tenant and its endpoints', async () => {
    const { api } = apiInstance;
    const path = `/v1/tenants/${encodeURIComponent('商户/1.$')}`;
    expect((await api.get(path)).status).toBe(404);
    expect((await api.patch(path, {})).status).toBe(404);
    const endpoint = await api.put(`${path}/endpoints/main`, {
      url: receiver.origin,
      auth: { type: 'bearer', token: 'abc' },
    });
    expect(endpoint.body).toMatchObject({ id: 'main', tenant: '商户/1.$', types: null, auth: { token: '***' } });
    expect((await api.put(`${path}/endpoints/main`, endpoint.body)).body.auth).toEqual(endpoint.body.auth);

    await api.patch(path, { ratePerSecond: 50 });
    expect((await api.patch(path, { concurrency: 2 })).body).toMatchObject({ ratePerSecond: 50, concurrency: 2 });
    expect((await api.put(path, { policy: 'quick' })).body).toMatchObject({ policy: 'quick', ratePerSecond: null });

    expect((await api.delete(path)).status).toBe(204);
    for (const gone of [path, `${path}/endpoints/main`]) {
      expect([(await api.get(gone)).status, (await api.delete(gone)).status]).toEqual([404, 404]);
    }
    expect((await api.put(`${path}/endpoints/main`, { url: receiver.origin })).body.auth).toBeNull();
  });

  it('list by name, a page at a time', async () => {
    const names = ['list-c', 'list-a', 'list-b', 'list-a/x', 'list-gone'];
    for (const name of names) await register(`list-a/endpoints/${encodeURIComponent(name)}`, { url: receiver.origin });
    for (const name of names) await register(encodeURIComponent(name), {});
    await apiInstance.api.delete('/v1/tenants/list-gone');
    await apiInstance.api.delete('/v1/tenants/list-a/endpoints/list-gone');
    for (const list of ['/v1/tenants', '/v1/tenants/list-a/endpoints']) {
      const first = (await apiInstance.api.get(`${list}?q=list-&limit=3`)).body;
      const second = (await apiInstance.api.get(`${list}?q=list-&limit=3&cursor=${first.next}`)).body;
      const ids = [...first.items, ...second.items].map(({ id }) => id);
      expect([ids, second.next]).toEqual([['list-a', 'list-a/x', 'list-b', 'list-c'], null]);
    }
  });

  it.each([
    ['bad', { signing: { scheme: 'md5', secrets: ['s'] } }, 'signing.scheme'],
    ['bad', { policy: 'alipai' }, 'policy'],
    ['bad/endpoints/main', {}, 'url'],
    ['bad/endpoints/main', { url: 'https://shop.example', tls: { ca: 'ca.pem' } }, 'tls.ca'],
    ['bad/endpoints/main', { url: 'http://shop.invalid', auth: { type: 'bearer', token: 'abc' } }, 'auth'],
    ['bad/endpoints/*', { url: 'https://shop.example' }, 'endpoint'],
    ['bad%00', {}, 'tenant'],
  ])('answer PUT %s %j with a 400 that names %s, and save nothing', async (path, settings, field) => {
    const { status, body } = await apiInstance.api.put(`/v1/tenants/${path}`, settings);
    expect([status, body.errors[0].field, body.detail.split(':')[0]]).toEqual([400, field, field]);
    expect((await apiInstance.api.get('/v1/tenants/bad')).status).toBe(404);
  });

  it('let a read key read, an operate key pause too, and neither change settings', async () => {
    const path = '/v1/tenants/keys/endpoints/main';
    await register('keys/endpoints/main', { url: receiver.origin });
    const statuses = async (key: string, at: string) => {
      const api = apiInstance.api.withKey(key);
      const replies = [
        api.get(at),
        api.post(`${at}/pause`),
        api.post(`${at}/resume`),
        api.put(at, {}),
        api.patch(at, {}),
        api.delete(at),
      ];
      return (await Promise.all(replies)).map(({ status }) => status);
    };
    for (const at of [path, '/v1/tenants/keys']) {
      expect(await statuses(KEYS.read, at)).toEqual([200, 403, 403, 403, 403, 403]);
      expect(await statuses(KEYS.operate, at)).toEqual([200, 200, 200, 403, 403, 403]);
    }
  });
});

describe.concurrent('a callback', () => {
  it("is retried at its endpoint's new address, and signed with its new secret", async () => {
    const settings = (path: string, secret: string) => ({
      url: receiver.url(path, path === '/typo' ? 404 : 200),
      signing: { scheme: 'standard-webhooks', secrets: [secretOf(secret)] },
    });
    await register('fix/endpoints/main', settings('/typo', 'old'));
    await service.produce({
      id: 'fix',
      tenant: 'fix',
      endpoint: 'main',
      body: { a: 1 },
      ladder: ['1s'],
      maxAttempts: 60,
    });
    const [before] = await receiver.received('/typo');
    await register('fix/endpoints/main', settings('/fixed', 'new'));
    expect(await service.outcome('fix')).toMatchObject({ status: 'delivered', endpoint: 'main' });

    const [after] = receiver.at('/fixed');
    expect(new Webhook(secretOf('old')).verify(before.text, before.headers as any)).toEqual({ a: 1 });
    expect(new Webhook(secretOf('new')).verify(after.text, after.headers as any)).toEqual({ a: 1 });
    expect(after.headers['webhook-id']).toBe(before.headers['webhook-id']);
    expect(Number(after.headers['webhook-timestamp'])).toBeGreaterThan(Number(before.headers['webhook-timestamp']));
    expect(proxy.asked).toContain(`POST ${receiver.origin}/fixed`);
  });

  it("shows a redirect's target, and is retried at an address whose token is masked", async () => {
    const moved = { status: 308, headers: { location: '/moved?token=secret-1' } };
    await service.produce({ id: 'moved', url: `${receiver.url('/old', moved)}?token=secret-1`, body: {}, ladder: [] });
    await service.outcome('moved');
    const [{ url, location }] = (await shown('default', 'moved')).attempts;
    expect([url, location]).toEqual([`${receiver.origin}/old?token=***`, '/moved?token=***']);

    await apiInstance.api.post('/v1/callbacks/moved/retry', { url: receiver.origin + location });
    expect(await receiver.received('/moved')).toMatchObject([{ url: '/moved?token=secret-1' }]);
  });

  it('fails as endpoint_removed if its endpoint is removed while it waits', async () => {
    await register('gone/endpoints/main', { url: receiver.url('/gone', 500) });
    await service.produce({ id: 'gone', tenant: 'gone', endpoint: 'main', body: {}, ladder: ['1s'], maxAttempts: 60 });
    await receiver.received('/gone');
    await apiInstance.api.delete('/v1/tenants/gone/endpoints/main');
    expect(await service.outcome('gone')).toMatchObject({ status: 'failed', reason: 'endpoint_removed' });
  });

  it("fails as blocked_address outside its tenant's allowHosts", async () => {
    await register('hosts', { allowHosts: ['*.shop.example'] });
    await workerKnows();
    await service.produce({ id: 'hosts', tenant: 'hosts', url: receiver.url('/hosts'), body: {} });
    expect(await service.outcome('hosts')).toMatchObject({ status: 'failed', reason: 'blocked_address' });
    expect(receiver.at('/hosts')).toEqual([]);
  });

  it("obeys its tenant's concurrency and rate, and spends no attempt on them", async () => {
    await Promise.all([register('narrow', { concurrency: 2 }), register('slow', { ratePerSecond: 5 })]);
    await workerKnows();
    const requests = ['narrow', 'slow'].flatMap((tenant) =>
      Array.from({ length: 10 }, (_, index) => ({
        id: `${tenant}-${index}`,
        tenant,
        url: receiver.url(`/${tenant}`, { delayMs: 100 }),
        body: {},
      })),
    );
    const producedAt = Date.now();
    await service.produce(...requests);
    for (const { id } of requests)
      expect(await service.outcome(id)).toMatchObject({ status: 'delivered', attempts: 1 });

    const narrow = receiver.at('/narrow');
    const inFlight = narrow.map(({ at }) => narrow.filter((other) => other.at <= at && at < other.answeredAt!).length);
    expect(Math.max(...inFlight)).toBeLessThanOrEqual(2);
    // This is not measured from the first arrival, which a new connection can make late.
    expect(receiver.at('/slow')[9].at - producedAt).toBeGreaterThanOrEqual(9 * 200);
  });
});

describe.concurrent('a fan-out', () => {
  it('gives each subscriber a callback with its own policy, ladder and outcome, once', async () => {
    await register('fan', { policy: 'quick' });
    const endpoints = {
      all: { url: receiver.url('/fan/all', { body: 'success' }) },
      exact: {
        url: receiver.url('/fan/exact', 500, { body: 'true' }),
        types: ['payment.succeeded'],
        policy: 'stepped',
      },
      start: { url: receiver.url('/fan/start', 410), types: ['refund.made', 'payment.*'] },
      other: { url: receiver.url('/fan/other'), types: ['payment', 'payments.*', 'payment.succeeded.late'] },
      none: { url: receiver.url('/fan/other'), types: [] },
    };
    for (const [name, settings] of Object.entries(endpoints)) await register(`fan/endpoints/${name}`, settings);
    const request = { id: 'fan', tenant: 'fan', type: 'payment.succeeded', endpoint: '*', body: {} };
    await service.produce(request, request);

    const outcomes = await Promise.all(['all', 'exact', 'start'].map((name) => service.outcome(`fan~${name}`)));
    expect(outcomes).toMatchObject([
      { requestId: 'fan', endpoint: 'all', policy: 'quick', status: 'delivered', attempts: 1 },
      { requestId: 'fan', endpoint: 'exact', policy: 'stepped', status: 'delivered', attempts: 2 },
      { requestId: 'fan', endpoint: 'start', status: 'failed', reason: 'gone' },
    ]);
    expect(new Set(outcomes.map(({ webhookId }) => webhookId)).size).toBe(3);
    expect(['all', 'exact', 'start', 'other'].map((name) => receiver.at(`/fan/${name}`).length)).toEqual([1, 2, 1, 0]);
  });

  it('with no subscriber is unrouted', async () => {
    await service.produce({ id: 'nobody', tenant: 'nobody', type: 'payment.succeeded', endpoint: '*', body: {} });
    expect(await service.outcome('nobody')).toMatchObject({ status: 'unrouted', attempts: 0 });
  });
});

describe.concurrent('a pause', () => {
  it.each([
    ['tenant', 'paused-tenant', ['main', 'spare']],
    ['endpoint', 'paused-endpoint/endpoints/main', ['main']],
  ])('of one %s keeps its callbacks, with no attempt spent, until the resume', async (kind, path, held) => {
    const tenant = `paused-${kind}`;
    for (const name of ['main', 'spare'])
      await register(`${tenant}/endpoints/${name}`, { url: receiver.url(`/${tenant}/${name}`) });
    expect((await apiInstance.api.post(`/v1/tenants/${path}/pause`)).body.paused).toBe(true);
    const ids = Array.from({ length: 10 }, (_, index) => `${tenant}-${index}`);
    await service.produce(...ids.map((id) => ({ id, tenant, endpoint: '*', body: {}, maxAttempts: 1 })));

    const waiting = ids.flatMap((id) => held.map((name) => `${id}~${name}`));
    for (const id of waiting) await until(async () => (await shown(tenant, id)).waitingFor === 'resume');
    if (kind === 'endpoint') await receiver.received(`/${tenant}/spare`, ids.length);
    expect(held.flatMap((name) => receiver.at(`/${tenant}/${name}`))).toEqual([]);

    await apiInstance.api.post(`/v1/tenants/${path}/resume`);
    for (const id of waiting) expect(await service.outcome(id)).toMatchObject({ status: 'delivered', attempts: 1 });
    expect(receiver.at(`/${tenant}/main`)).toHaveLength(ids.length);
  });
});

it('every kind of secret reaches the receiver, and appears in no log, reply, metric, topic or document', async ({
  onTestFinished,
}) => {
  const root = await newAuthority();
  const client = await root.issue('Platform');
  const oauth = await startOAuthServer({ clientSecret: 'MARKER-client-secret' });
  const secure = await startTlsReceiver({ ...(await root.issue('Shop')), ca: root.cert });
  onTestFinished(() => [oauth, secure].forEach((server) => server.close()));

  // This receiver repeats the request's target and headers, as an error page does.
  const echo = (name: string) =>
    receiver.url(`/secret/${name}`, ({ url, headers }) => ({ status: 500, body: JSON.stringify([url, headers]) }), 200);
  const seed = 'MARKER-ed25519'.padEnd(32, '.');
  const endpoints = {
    basic: { url: echo('basic'), auth: { type: 'basic', username: 'shop', password: 'MARKER-password' } },
    bearer: { url: echo('bearer'), auth: { type: 'bearer', token: 'MARKER-token' } },
    oauth: { url: echo('oauth'), auth: oauth.auth, signing: { scheme: 'stripe', secrets: ['MARKER-stripe'] } },
    url: { url: echo('url').replace('//', '//shop:MARKER-url@'), headers: { 'X-Api-Key': 'MARKER-header' } },
    query: { url: `${echo('query')}?shop=1&access_token=MARKER-query` },
    tls: { url: secure.url, tls: { ca: root.cert, cert: client.cert, key: client.key } },
  };
  const signing = { scheme: 'standard-webhooks', secrets: [secretOf('MARKER-hmac'), `whsk_${btoa(seed)}`] };
  const replies = [await register('secret', { signing })];
  for (const [name, settings] of Object.entries(endpoints)) {
    replies.push(await register(`secret/endpoints/${name}`, settings));
    replies.push(
      (await apiInstance.api.put(`/v1/tenants/secret/endpoints/${name}`, { ...settings, policy: 'none' })).body,
    );
    replies.push(
      (await apiInstance.api.put(`/v1/tenants/secret/endpoints/${name}`, JSON.stringify(settings).slice(0, -1))).body,
    );
  }

  const request = { tenant: 'secret', body: {}, ladder: ['100ms'] };
  const own = {
    url: echo('own').replace('//', '//shop:OWNMARK-url@'),
    headers: { Cookie: 'sid=OWNMARK-cookie', 'X-Auth-Token': 'OWNMARK-header' },
  };
  await service.produce(
    { ...request, id: 'secret', endpoint: '*' },
    { ...request, ...own, id: 'own' },
    { ...request, ...own, id: 'own-bad', url: 'ftp://shop:OWNMARK-url@shop.example' },
  );
  const ids = ['own', ...Object.keys(endpoints).map((name) => `secret~${name}`)];
  for (const id of ids) expect(await service.outcome(id)).toMatchObject({ status: 'delivered' });
  await service.outcome({ id: 'own-bad', status: 'rejected' });

  const sent = [
    'MARKER-token',
    'MARKER-header',
    'MARKER-query',
    btoa('shop:MARKER-password'),
    btoa('shop:MARKER-url'),
    oauth.issued[0],
  ];
  const ownSent = ['OWNMARK', btoa('shop:OWNMARK-url')];
  const received = JSON.stringify(receiver.requests.map(({ url, headers }) => [url, headers]));
  expect([...sent, ...ownSent].filter((secret) => !received.includes(secret))).toEqual([]);
  expect(secure.requests[0].client).toBe('Platform');

  const paths = [
    '/metrics',
    '/v1/tenants?limit=1000',
    '/v1/tenants/secret/endpoints',
    '/v1/callbacks?tenant=secret',
    '/v1/rejections',
    '/v1/destinations',
  ];
  for (const path of [...paths, ...[...ids, 'secret'].map((id) => `/v1/callbacks/${id}?tenant=secret`)]) {
    const { status, text } = await service.api.get(path);
    expect(status, path).toBe(200);
    replies.push(text);
  }
  const records: Consumed[] = [];
  const topics = (await service.topics.admin.listTopics()).filter((name) => name.startsWith(service.prefix));
  const ends = await Promise.all(topics.map((topic) => service.topics.admin.fetchTopicOffsets(topic)));
  await service.topics.watch(
    topics.map((name) => name.slice(service.prefix.length + 1)),
    (record) => records.push(record),
  );
  await until(() => records.length >= ends.flat().reduce((sum, { high }) => sum + Number(high), 0));
  const documents = await Promise.all(
    (await service.db.collections()).map((collection) => collection.find({}, { raw: true }).toArray()),
  );

  const tenants = [
    'MARKER',
    ...sent,
    btoa('platform:MARKER-proxy'),
    btoa(seed),
    signing.secrets[0].slice(6),
    client.key.split('\n')[2],
  ];
  const found = (secrets: string[], texts: string[]) =>
    texts.filter((text) => secrets.some((secret) => text.includes(secret)));
  const visible = [
    ...service.output,
    ...apiInstance.output,
    ...[...replies, ...service.outcomes].map((value) => JSON.stringify(value)),
  ];
  expect(found([...tenants, ...ownSent], visible)).toEqual([]);
  const kept = [
    ...records.map(({ value, headers }) => `${String(value)}${JSON.stringify(headers)}`),
    ...documents.flat().map(String),
  ];
  expect(found(tenants, kept)).toEqual([]);
  expect(found(ownSent, documents.flat().map(String))).toEqual([]);
  // The producer wrote a request's own credentials to Kafka, which shows that this search can find a secret.
  expect(found(['OWNMARK'], kept)).not.toEqual([]);
});
