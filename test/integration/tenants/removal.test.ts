import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Instance } from '../../support/instance.js';
import { type Receiver, startReceiver } from '../../support/receiver.js';
import { type Service, startService } from '../../support/service.js';
import { until } from '../../support/until.js';
import { commandLine } from '../cli/run.js';

const REMOVED = { status: 'failed', reason: 'tenant_removed' };
const signing = { scheme: 'github', secrets: ['the-secret-of-the-shop'] };

let service: Service;
let apiInstance: Instance;
let receiver: Receiver;

beforeAll(async () => {
  [service, receiver] = await Promise.all([startService({ producerTimestamps: true }), startReceiver()]);
  apiInstance = await service.another({ role: 'api' });
});
afterAll(() => Promise.all([service?.close(), receiver?.close()]));

const request = (tenant: string, id: string, fields = {}) => ({
  id,
  tenant,
  url: receiver.url(`/${id}`),
  body: id,
  ...fields,
});
const stored = (tenant: string, count: number) =>
  until(async () => (await service.db.collection('states').countDocuments({ tenant })) === count);

describe.concurrent('removing a tenant', () => {
  it('ends the callbacks that its pause held, and sends none of them', async () => {
    await apiInstance.api.put('/v1/tenants/paused', { signing, paused: true });
    await apiInstance.api.put('/v1/tenants/paused/endpoints/main', { url: receiver.url('/held') });
    // An unknown endpoint makes the worker catch up, so it knows of the pause from here on.
    await service.produce({ id: 'to-endpoint', tenant: 'paused', endpoint: 'main', body: '' });
    await stored('paused', 1);
    const ids = Array.from({ length: 50 }, (_, index) => `held-${index}`);
    await service.produce(...ids.map((id) => request('paused', id, { url: receiver.url('/held') })));
    await stored('paused', 51);

    await apiInstance.api.delete('/v1/tenants/paused');
    for (const id of [...ids, 'to-endpoint'])
      expect(await service.outcome(id)).toMatchObject({ ...REMOVED, attempts: 0 });
    expect(receiver.at('/held')).toEqual([]);
    await until(async () => (await service.db.collection('parked').countDocuments({ tenant: 'paused' })) === 0);
  });

  it('at once ends the callbacks that wait on a long tier, in a lane or for a reply, even if the name is registered again', async () => {
    await apiInstance.api.put('/v1/tenants/shop', { signing });
    let isAnswering = false;
    const slowly = () => until(() => isAnswering).then(() => 500);
    await service.produce(
      request('shop', 'scheduled', { delay: '5h' }),
      request('shop', 'lane-1', { url: receiver.url('/lane-1', 500), ladder: ['3h'], orderingKey: 'order' }),
      request('shop', 'lane-2', { orderingKey: 'order' }),
      request('shop', 'in-flight', { url: receiver.url('/in-flight', slowly), ladder: ['3h'], timeout: '60s' }),
    );
    await Promise.all([stored('shop', 4), receiver.received('/lane-1')]);

    await apiInstance.api.delete('/v1/tenants/shop');
    await apiInstance.api.put('/v1/tenants/shop', {});
    await service.produce(request('shop', 'of-the-new-one', { delay: '3s', orderingKey: 'order' }));
    for (const id of ['scheduled', 'lane-1', 'lane-2']) expect(await service.outcome(id)).toMatchObject(REMOVED);
    isAnswering = true;
    expect(await service.outcome('in-flight')).toMatchObject({ ...REMOVED, attempts: 1 });
    expect(await service.outcome('of-the-new-one')).toMatchObject({ status: 'delivered' });
    expect([...receiver.at('/scheduled'), ...receiver.at('/lane-2')]).toEqual([]);
  });

  it('lets no retry or replay send one of its callbacks', async () => {
    await apiInstance.api.put('/v1/tenants/retried', { signing });
    await service.produce(request('retried', 'paid'));
    await service.outcome('paid');
    await apiInstance.api.delete('/v1/tenants/retried');
    await service.produce({ id: 'catch-up', endpoint: 'none', body: '' });
    await service.outcome('catch-up');

    const refusal = await apiInstance.api.post('/v1/callbacks/paid/retry?tenant=retried');
    expect([refusal.status, refusal.body.detail]).toEqual([409, expect.stringContaining('tenant has been removed')]);
    const { body } = await apiInstance.api.post('/v1/replays', { filter: { tenant: 'retried', status: 'delivered' } });
    await until(async () => (await apiInstance.api.get(`/v1/replays/${body.id}`)).body.skipped === 1);
    await service.produce({ action: 'retry', tenant: 'retried', id: 'paid' });
    expect(await service.outcome({ id: 'paid', round: 2 })).toMatchObject({ ...REMOVED, attempts: 0 });
    expect(receiver.at('/paid')).toHaveLength(1);
  });
});

it('a removal ends the requests that were still unread, and not later ones, whatever their timestamps', async () => {
  const dated = (minutes: number, record: object) =>
    service.topics.send('requested', [
      { value: JSON.stringify(record), timestamp: String(Date.now() + minutes * 60_000) },
    ]);
  const endpoint = { url: receiver.url('/unread') };
  await apiInstance.api.put('/v1/tenants/unread/endpoints/main', endpoint);
  await service.stop();
  await dated(10, request('unread', 'unread', endpoint));
  await dated(0, { id: 'unread-named', tenant: 'unread', endpoint: 'main', body: '' });
  await dated(0, { id: 'unread-fan-out', tenant: 'unread', endpoint: '*', body: '' });
  await apiInstance.api.delete('/v1/tenants/unread');
  await dated(-10, request('unread', 'later'));
  await apiInstance.api.put('/v1/tenants/unread/endpoints/other', endpoint);

  await service.start();
  for (const id of ['unread', 'unread-named', 'unread-fan-out'])
    expect(await service.outcome(id)).toMatchObject(REMOVED);
  expect(await service.outcome('later')).toMatchObject({ status: 'delivered' });
  expect(receiver.at('/unread')).toEqual([]);
});

it('applying a file with --prune removes the tenants that it leaves out', async () => {
  for (const name of ['listed', 'left/out']) await apiInstance.api.put(`/v1/tenants/${encodeURIComponent(name)}`, {});
  const { code, stdout } = await commandLine(apiInstance)('tenants apply - --prune', { input: 'tenant: listed' });
  expect([code, stdout]).toEqual([0, expect.stringContaining('- tenant left/out')]);
  expect((await apiInstance.api.get('/v1/tenants')).body.items).toMatchObject([{ id: 'listed' }]);
});
