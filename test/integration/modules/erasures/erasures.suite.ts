import { describe, expect, it } from 'vitest';
import { erasureSchema } from '../../../../src/modules/erasures/erasures.schemas.js';
import { until } from '../../../support/until.js';
import { checkedBody, ended, expectProblem, pathOf, readUntil, receiver, service } from '../shared-service.js';

const start = async (filter, dryRun = false) =>
  checkedBody(erasureSchema, await service.api.post('/v1/erasures', { filter, dryRun }), dryRun ? 200 : 202);
const reaches = (id: string, status: string) =>
  readUntil(erasureSchema, `erasures/${id}`, (it) => it.status === status);

/** The collections in which any document has the marker among its bytes, in any case. */
async function collectionsWith(marker: string) {
  const found: string[] = [];
  for (const collection of await service.db.collections()) {
    const documents = await collection.find({}, { raw: true }).toArray();
    const holds = (bytes) => Buffer.from(bytes).toString('latin1').toLowerCase().includes(marker.toLowerCase());
    if (documents.some(holds)) found.push(collection.collectionName);
  }
  return found.sort();
}

/** Leaves the marker in every place where a buyer's data can get. Returns the requests that became callbacks. */
async function scatter(tenant: string, marker: string) {
  const reply = { status: 302, body: marker, headers: { location: `/${marker}` } };
  const url = receiver.url(`/${marker}/notify?buyer=${marker}`, reply);
  for (const name of ['ledger', 'mail']) {
    await service.api.put(`/v1/tenants/${tenant}/endpoints/${name}`, {
      url: receiver.url(`/${tenant}/${name}`, reply),
    });
  }
  const order = {
    tenant,
    reference: marker,
    metadata: { [marker]: marker },
    headers: { 'X-Buyer': marker, 'X-Token': marker },
    ack: { equals: marker },
    maxAttempts: 1,
    [`x${marker}`]: 1,
  };
  const requests = [
    { ...order, id: 'form', url, form: { buyer: marker }, orderingKey: marker },
    { ...order, id: 'large', url, body: marker.repeat(5000) },
    { ...order, id: 'fan', endpoint: '*', body: marker },
  ];
  await service.produce(...requests, { ...order, id: 'refused', url, delay: marker });
  await service.topics.send('requested', [{ key: marker, value: marker }]);
  for (const id of ['form', 'large', 'fan~ledger', 'fan~mail', 'refused']) await service.outcome({ id, tenant });
  await until(() => service.db.collection('rejections').findOne({ key: marker }));

  await service.api.post(pathOf('large', tenant, 'retry'), { url: receiver.url(`/${marker}/moved`, reply) });
  await service.outcome({ id: 'large', tenant, round: 2 });
  const rewriteUrl = { from: `${receiver.origin}/${marker}/notify`, to: receiver.url(`/${marker}/new`, reply) };
  await service.api.post('/v1/replays', { filter: { tenant, q: marker }, dryRun: true });
  await service.api.post('/v1/replays', { filter: { tenant, reference: marker, status: 'expired' } });
  const { id } = (await service.api.post('/v1/replays', { filter: { tenant, id: 'form' }, rewriteUrl })).body;
  await service.outcome({ id: 'form', tenant, round: 2 });
  await until(async () => (await service.api.get(`/v1/replays/${id}`)).body.status === 'completed');
  expect(await collectionsWith(marker)).toEqual(
    expect.arrayContaining(['rejections', 'replays', 'requests', 'states']),
  );
  return requests;
}

describe.concurrent('erasing', () => {
  const ways = {
    async 'by a filter'(tenant: string, reference: string) {
      expect(await start({ tenant, reference }, true)).toMatchObject({ matched: 4, rejections: 2, erased: 0 });
      expect((await service.api.get(pathOf('form', tenant))).body).toMatchObject({ reference });
      const { id } = await start({ tenant, reference });
      expect(await reaches(id, 'completed')).toMatchObject({
        matched: 4,
        erased: 4,
        filter: { tenant, reference: '***' },
      });
    },
    async 'one callback at a time'(tenant: string) {
      for (const id of ['form', 'large', 'fan~ledger', 'fan~mail']) await service.api.delete(pathOf(id, tenant));
    },
  };

  it.each(Object.keys(ways))('%s leaves a buyer in no collection, and a repeat is still not sent', async (way) => {
    const tenant = `erased-${way.length}`;
    const marker = `Zelda${way.length}Q`;
    const requests = await scatter(tenant, marker);
    await ended({ id: 'other', tenant, reference: 'kept', url: receiver.url('/kept'), body: 'kept' });

    await ways[way](tenant, marker);
    expect(await collectionsWith(marker)).toEqual([]);
    expect((await service.api.get(pathOf('other', tenant))).body).toMatchObject({ reference: 'kept', body: 'kept' });
    expect(await start({ tenant }, true)).toMatchObject({ matched: 1, rejections: 0 });

    const sent = () => receiver.requests.filter(({ headers }) => headers['x-buyer'] === marker).length;
    const before = sent();
    // Each command follows its request in the partition, so its rejection shows that the request has been handled.
    for (const { id, orderingKey } of [{ id: 'large' }, requests[0], { id: 'fan' }]) {
      await service.produce(
        requests.find((it) => it.id === id)!,
        { action: 'retry', tenant, id, orderingKey },
      );
      await service.outcome({ id, tenant, status: 'rejected' });
    }
    expect([before, sent()]).toEqual([6, 6]);
    expect(service.outcomes.filter((it) => it.tenant === tenant && it.reason === 'conflict')).toEqual([]);
    expect(await collectionsWith(marker)).toEqual([]);
  });

  it('lets an open callback go out, erases it once it has ended, and takes no later one', async () => {
    const request = { tenant: 'erased-later', url: receiver.url('/erased-later'), body: 'paid' };
    await service.produce({ ...request, id: 'open', delay: '1h' });
    await ended({ ...request, id: 'ended' });
    await until(async () => (await service.api.get(pathOf('open', request.tenant))).status === 200);
    const { id } = await start({ tenant: request.tenant });
    expect(await reaches(id, 'waiting')).toMatchObject({ matched: 2, erased: 1, open: 1, finishedAt: null });

    await ended({ ...request, id: 'later' });
    await service.api.post(pathOf('open', request.tenant, 'retry'));
    expect(await reaches(id, 'completed')).toMatchObject({ erased: 2, open: 0 });
    expect(receiver.at('/erased-later').map(({ text }) => text)).toEqual(['paid', 'paid', 'paid']);
    const { items } = (await service.api.get('/v1/callbacks?tenant=erased-later')).body;
    expect(items.filter(({ erased }) => !erased)).toMatchObject([{ id: 'later' }]);
  });

  it('reaches the callbacks of a tenant that was removed, even if its name is in use again', async () => {
    await service.api.put('/v1/tenants/erased-gone', {});
    await ended({ id: 'old', tenant: 'erased-gone', url: receiver.url('/erased-gone'), body: 'paid' });
    await service.api.delete('/v1/tenants/erased-gone');
    await service.api.put('/v1/tenants/erased-gone', {});
    expect(await start({ tenant: 'erased-gone' }, true)).toMatchObject({ matched: 1 });
  });

  it('starts once for an Idempotency-Key, and refuses an empty filter', async () => {
    const post = (filter) => service.api.request('POST', '/v1/erasures', { filter }, { 'idempotency-key': 'asked' });
    const replies = await Promise.all([post({ reference: 'a' }), post({ reference: 'a' })]);
    expect(new Set(replies.map((reply) => checkedBody(erasureSchema, reply, 202).id)).size).toBe(1);
    expectProblem(await post({ reference: 'b' }), 409, /another filter/);
    expectProblem(await post({}), 400, /filter: is empty/);
    expectProblem(await service.api.get('/v1/erasures/ers_0'), 404);
  });
});
