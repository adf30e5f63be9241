import { expect, it, onTestFinished } from 'vitest';
import { startReceiver } from '../../support/receiver.js';
import { startService } from '../../support/service.js';
import { until } from '../../support/until.js';

const names = (prefix: string, length: number) => Array.from({ length }, (_, index) => `${prefix}${index}`);

it('a crash half-way through a fan-out, and just after a resume, loses no callback and duplicates none', async () => {
  const [service, receiver] = await Promise.all([startService(), startReceiver()]);
  onTestFinished(() => service.close().finally(() => receiver.close()));
  const { api } = service;
  const stored = service.db.collection('requests');

  await api.post('/v1/tenants/paused/pause');
  const parked = names('parked-', 20);
  await service.produce(
    ...parked.map((id) => ({ id, tenant: 'paused', url: receiver.url('/parked'), body: id, timeout: '2s' })),
  );
  await until(async () => (await stored.countDocuments()) === parked.length);

  // With room for one request at a time, most of the fan-out's callbacks are still unsaved when the first ones arrive.
  const endpoints = names('e', 10);
  await api.put('/v1/tenants/fan', { concurrency: 1 });
  for (const name of endpoints) await api.put(`/v1/tenants/fan/endpoints/${name}`, { url: receiver.url(`/${name}`) });
  const requests = names('fan-', 5);
  const copies = requests.flatMap((id) => endpoints.map((name) => `${id}~${name}`));
  let armed = true;
  receiver.url('/e1', async () => {
    if (!armed) return 200;
    armed = false;
    await api.post('/v1/tenants/paused/resume');
    await service.kill();
    return 'reset';
  });

  await service.produce(...requests.map((id) => ({ id, tenant: 'fan', endpoint: '*', body: id, timeout: '2s' })));
  await until(() => !service.running);
  expect(receiver.requests.filter(({ path }) => path !== '/parked').length).toBeLessThan(copies.length);
  const sentBeforeCrash = receiver.requests.length;
  const saved = await service.db.collection('states').distinct('key', { status: 'delivered' });

  await service.start();
  const all = [...parked, ...copies];
  for (const id of all)
    expect(await service.outcome(id, { timeoutMs: 60_000 })).toMatchObject({ status: 'delivered', round: 1 });
  expect(new Set(service.outcomes.map(({ eventId }) => eventId)).size).toBe(all.length);
  // An attempt that was in flight is sent again, but as the same callback.
  expect(new Set(receiver.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(all.length);
  expect(new Set(receiver.requests.map(({ path, text }) => path + text)).size).toBe(all.length);
  const sendsOf = (key: string) => receiver.requests.filter(({ headers }) => headers['webhook-id'] === `cb_${key}`);
  expect(saved.filter((key) => sendsOf(key).length !== 1)).toEqual([]);
  expect(receiver.requests.length).toBeLessThanOrEqual(all.length + sentBeforeCrash - saved.length);
}, 120_000);
