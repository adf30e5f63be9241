import { afterAll, describe, expect, it } from 'vitest';
import { healthEventSchema } from '../../../../src/domain/destination/health-event.js';
import { scrape } from '../../../support/metrics.js';
import { startReceiver } from '../../../support/receiver.js';
import { KEYS, startService } from '../../../support/service.js';
import { until } from '../../../support/until.js';
import { commandLine } from '../../cli/run.js';

const env = { CALLBACKD_FAILING_AFTER: '1s', CALLBACKD_DISABLE_AFTER: '4s' };
const [service, receiver] = await Promise.all([startService({ env }), startReceiver()]);
afterAll(() => Promise.all([service.close(), receiver.close()]));
const { api } = service;
const callbackd = commandLine(service);

const events: any[] = [];
await service.topics.watch(['health'], ({ key, value }) => {
  events.push({ key, ...healthEventSchema.strict().parse(JSON.parse(String(value))) });
});
const typesOf = (tenant: string) => events.filter((it) => it.tenant === tenant).map(({ type }) => type);
const event = (tenant: string, type: string) =>
  until(() => events.find((it) => it.tenant === tenant && it.type === type), { what: `${type} for ${tenant}` });

const endpointOf = (tenant: string) => `/v1/tenants/${tenant}/endpoints/orders`;
const stored = async (id: string, tenant: string) => (await api.get(`/v1/callbacks/${id}?tenant=${tenant}`)).body;
const parked = (id: string, tenant: string) => until(async () => (await stored(id, tenant)).waitingFor === 'resume');
const listed = async (query: string) => (await api.get(`/v1/destinations?${query}`)).body;
const requests = (tenant: string, count: number, fields = {}) =>
  Array.from({ length: count }, (_, n) => ({ id: `pay-${n}`, tenant, endpoint: 'orders', ...fields }));
const STUBBORN = { ladder: ['1s'], maxAttempts: 100 };

describe.concurrent('notices', () => {
  it('announce a failing endpoint, disable it with nothing lost, and announce its recovery after a resume', async () => {
    const tenant = 'dead';
    await api.put(endpointOf(tenant), { url: receiver.url('/dead', 500) });
    await service.produce(...requests(tenant, 3, STUBBORN));

    const failing = await event(tenant, 'destination.failing');
    const why = { failingSince: failing.failingSince, lastError: 'bad_status', lastStatusCode: 500 };
    const about = { key: tenant, endpoint: 'orders', host: `127.0.0.1:${receiver.port}`, ...why };
    expect(failing).toMatchObject({ ...about, open: 3 });
    const { at } = await event(tenant, 'endpoint.disabled');
    expect(Date.parse(at) - Date.parse(failing.failingSince)).toBeGreaterThanOrEqual(4000);
    const disabled = { reason: 'failing', at, ...why };
    expect((await api.get(endpointOf(tenant))).body).toMatchObject({ paused: true, disabled });
    expect(await listed(`tenant=${tenant}&state=disabled`)).toMatchObject({ total: 1, items: [{ disabled }] });
    expect((await api.get(`/v1/audit?tenant=${tenant}&action=endpoint.disable`)).body.items).toMatchObject([
      { actor: { kind: 'system' }, target: 'orders', changes: { paused: { from: false, to: true } } },
    ]);

    await service.produce({ id: 'meanwhile', tenant, endpoint: 'orders' });
    for (const id of ['pay-0', 'pay-1', 'pay-2', 'meanwhile']) await parked(id, tenant);
    receiver.url('/dead', 200);
    expect((await api.post(`${endpointOf(tenant)}/resume`)).body).toMatchObject({ paused: false, disabled: null });

    for (const id of ['pay-0', 'pay-1', 'pay-2', 'meanwhile']) {
      expect(await service.outcome({ id, tenant })).toMatchObject({ status: 'delivered' });
    }
    expect(await event(tenant, 'destination.recovered')).toMatchObject(about);
    expect(typesOf(tenant)).toEqual(['destination.failing', 'endpoint.disabled', 'destination.recovered']);
    await until(async () => (await listed(`tenant=${tenant}&state=disabled`)).total === 0);
  });

  it('disable an endpoint after ten 410s in a row, and stop its other callbacks from ending as gone', async () => {
    const tenant = 'gone';
    await api.put(endpointOf(tenant), { url: receiver.url('/gone', 410), concurrency: 1 });
    await service.produce(...requests(tenant, 60));

    expect(await event(tenant, 'endpoint.disabled')).toMatchObject({ lastStatusCode: 410 });
    expect((await api.get(endpointOf(tenant))).body.disabled).toMatchObject({ reason: 'gone' });
    expect(receiver.at('/gone').length).toBeLessThan(45);
  });

  it('announce a plain URL too, but not one that our own guard refuses', async () => {
    await api.put('/v1/tenants/guarded', { allowHosts: ['shop.example'] });
    await service.produce({ id: 'pay-1', tenant: 'guarded', url: receiver.url('/guarded') });
    await service.produce({ id: 'later', tenant: 'guarded', url: receiver.url('/guarded'), delay: '1h' });
    await service.outcome({ tenant: 'guarded', reason: 'blocked_address' });
    await service.produce({ id: 'pay-1', tenant: 'plain', url: receiver.url('/plain', 500), ladder: ['1h'] });

    expect(await event('plain', 'destination.failing')).toMatchObject({ endpoint: null, open: 1 });
    expect(typesOf('guarded')).toEqual([]);
    const ours = { total: 1, faults: { ours: 1, theirs: 0 }, items: [{ fault: 'ours' }] };
    expect(await listed('tenant=guarded')).toMatchObject(ours);
    expect(await listed('tenant=guarded&fault=ours')).toMatchObject(ours);
    expect(await listed('tenant=guarded&fault=theirs')).toMatchObject({ total: 0, items: [] });
  });
});

describe('a pause of everything', () => {
  const tenant = 'unregistered';
  const request = (id: string, fields = {}) => ({ id, tenant, url: receiver.url('/held'), ...fields });

  it('holds every callback, while commands and expiry go on', async () => {
    expect((await api.withKey(KEYS.read).post('/v1/pause')).status).toBe(403);
    expect((await api.post('/v1/pause', { tenant: 'one' })).status).toBe(400);
    const { body: pause } = await api.withKey(KEYS.operate).post('/v1/pause');
    expect(pause).toEqual({ paused: true, since: expect.any(String), by: 'CALLBACKD_API_KEY_OPERATE' });
    expect((await api.post('/v1/pause')).body).toEqual(pause);

    await service.produce(request('held'), request('wrong'), request('brief', { expiresAt: Date.now() + 1500 }));
    await parked('wrong', tenant);
    await service.produce({ action: 'cancel', id: 'wrong', tenant });

    expect(await service.outcome('wrong')).toMatchObject({ status: 'cancelled' });
    expect(await service.outcome('brief')).toMatchObject({ status: 'expired', attempts: 0 });
    expect((await scrape(service)).find(({ name }) => name === 'callbackd_paused')).toMatchObject({ value: 1 });
  });

  it('lasts through a restart, which a missing health topic does not stop', async () => {
    await service.stop();
    await service.topics.admin.deleteTopics({ topics: [`${service.prefix}.health`] });
    await until(async () => !(await service.topics.admin.listTopics()).includes(`${service.prefix}.health`));
    Object.assign(service.env, { CALLBACKD_CREATE_TOPICS: 'false', CALLBACKD_RETENTION: '2s' });
    await service.start();

    await service.produce(request('after-restart'));
    await parked('after-restart', tenant);
    expect(receiver.at('/held')).toEqual([]);
    const [{ items }] = (await callbackd('doctor --json')).json();
    expect(items.filter(({ check }) => ['pause', 'health topic'].includes(check))).toMatchObject([
      { status: 'warn', detail: expect.stringContaining(`${service.prefix}.health`) },
      { status: 'warn', detail: expect.stringContaining('by CALLBACKD_API_KEY_OPERATE') },
    ]);
  });

  it('ends with a resume, unless that names an earlier pause', async () => {
    expect((await api.post('/v1/resume', { since: '2020-01-01T00:00:00.000Z' })).status).toBe(409);
    expect(await callbackd('resume --all')).toMatchObject({ code: 0, stdout: 'Sending has resumed.\n' });

    for (const id of ['held', 'after-restart']) {
      expect(await service.outcome(id)).toMatchObject({ status: 'delivered', attempts: 1 });
    }
    expect((await api.get('/v1/pause')).body).toEqual({ paused: false, since: null, by: null });
  });
});

describe.concurrent('with a short retention and no health topic', () => {
  it("a disabled endpoint's callbacks end as expired", async () => {
    const expired = await service.outcome({ tenant: 'gone', status: 'expired' });
    expect(expired).toMatchObject({ attempts: 0, reason: null });
  });

  it('the log says so, delivery goes on, and the event is kept', async () => {
    receiver.url('/plain', 200);
    await service.produce({ id: 'pay-2', tenant: 'plain', url: receiver.url('/plain') });
    expect(await service.outcome({ id: 'pay-2', tenant: 'plain' })).toMatchObject({ status: 'delivered' });

    await until(() => service.logs.some(({ msg }) => msg?.includes('.health; delivery goes on')));
    const { notices } = (await service.db.collection('destinations').findOne({ tenant: 'plain' }))!;
    expect(notices.unpublished).toMatchObject([{ type: 'destination.recovered' }]);
    expect((await api.get('/readyz')).status).toBe(200);
  });
});
