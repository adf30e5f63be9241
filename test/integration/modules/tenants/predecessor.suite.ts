import { expect, it } from 'vitest';
import { openCallbacksSchema } from '../../../../src/modules/tenants/tenants.schemas.js';
import { ended, readUntil, receiver, service } from '../shared-service.js';

it("a tenant that is added again has none of the removed one's callbacks in its lists and replays", async () => {
  const tenant = 'reused';
  const request = (id: string) => ({ id, tenant, url: receiver.url('/reused'), body: {} });
  const listed = async (query = '') =>
    (await service.api.get(`/v1/callbacks?tenant=${tenant}${query}`)).body.items.map(({ id }) => id).toSorted();
  await service.api.put(`/v1/tenants/${tenant}`, {});
  await ended(request('old'));
  const timestamp = String(Date.now() + 600_000);
  await service.topics.send('requested', [{ value: JSON.stringify(request('old-dated-ahead')), timestamp }]);
  await service.outcome('old-dated-ahead');
  await service.api.delete(`/v1/tenants/${tenant}`);
  expect(await listed()).toEqual(['old', 'old-dated-ahead']);

  expect((await service.api.put(`/v1/tenants/${tenant}`, {})).body.predecessorRemovedAt).toEqual(expect.any(String));
  await ended(request('new'));
  expect([await listed(), await listed('&q=old')]).toEqual([['new'], []]);
  expect(await listed('&includeRemoved=true')).toEqual(['new', 'old', 'old-dated-ahead']);
  const replay = await service.api.post('/v1/replays', { filter: { tenant, status: 'delivered' }, dryRun: true });
  expect(replay.body.matched).toBe(1);
});

it("counts a tenant's and an endpoint's open callbacks", async () => {
  const [tenant, url] = ['counted', receiver.url('/counted')];
  await service.api.put(`/v1/tenants/${tenant}/endpoints/main`, { url });
  await ended({ tenant, endpoint: 'main', body: {} });
  const later = { tenant, delay: '1h', body: {} };
  await service.api.post('/v1/callbacks', [
    { ...later, endpoint: 'main' },
    { ...later, url },
    { ...later, url },
  ]);
  await readUntil(openCallbacksSchema, `tenants/${tenant}/open-callbacks`, ({ open }) => open === 3);
  expect((await service.api.get(`/v1/tenants/${tenant}/endpoints/main/open-callbacks`)).body).toEqual({
    open: 1,
    more: false,
  });
});
