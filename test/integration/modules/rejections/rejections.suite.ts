import { describe, expect, it } from 'vitest';
import { rejectionPageSchema } from '../../../../src/modules/rejections/rejections.schemas.js';
import { ended, read, receiver, service } from '../shared-service.js';
import { until } from '../../../support/until.js';

describe.concurrent('GET /v1/rejections', () => {
  it('lists rejected records with their reasons, by page and by filter', async () => {
    const request = { tenant: 'refused', url: receiver.url('/refused'), body: {} };
    await service.produce({ ...request, id: 'x1', reference: 'order-x', delay: 5 });
    await service.outcome('x1');
    await service.produce({ ...request, id: 'x2', policy: 'none' });
    const { eventId } = await service.outcome('x2');
    const rejections = (query: string) => read(rejectionPageSchema, `rejections?tenant=refused&${query}`);

    const first = await rejections('limit=1');
    expect(first.items).toMatchObject([
      { id: 'x2', eventId, reason: 'unknown_policy', topic: `${service.prefix}.requested` },
    ]);
    const second = await rejections(`limit=1&cursor=${first.next}`);
    expect(second).toMatchObject({ items: [{ id: 'x1', message: expect.stringContaining('no unit') }], next: null });
    expect((await rejections('q=order-x')).items).toEqual(second.items);
    expect((await rejections('reason=unknown_policy')).items).toEqual(first.items);
  });

  const found = async (query: string) => (await read(rejectionPageSchema, `rejections?${query}`)).items;

  it('finds an order by its number, and says when it has been accepted since', async () => {
    const request = { tenant: 'mended', url: receiver.url('/mended'), body: {} };
    const order = { ...request, id: 'order-7002' };
    await service.produce(
      { ...order, delay: 5 },
      { ...request, id: 'first', reference: 'INV-7003', type: 'paid', delay: 5 },
    );
    await Promise.all([service.outcome('order-7002'), service.outcome({ id: 'first', tenant: 'mended' })]);
    await ended({ ...request, id: 'refund', reference: 'INV-7003', type: 'refunded' });
    expect(await found('q=7002&tenant=MENDED')).toMatchObject([{ id: 'order-7002', replacedBy: null }]);
    expect(await found('q=inv-7003')).toMatchObject([{ id: 'first', replacedBy: null }]);
    expect(await found('q=700')).toEqual([]);

    await service.produce(order, { ...request, id: 'second', reference: 'INV-7003', type: 'paid' });
    for (const id of ['order-7002', 'second']) await service.outcome({ id, tenant: 'mended', status: 'delivered' });
    expect(await found('q=7002')).toMatchObject([{ replacedBy: { tenant: 'mended', id: 'order-7002' } }]);
    expect(await found('q=7003')).toMatchObject([{ replacedBy: { id: 'second' } }]);

    await service.produce({ ...order, body: 'other' });
    await service.outcome({ id: 'order-7002', reason: 'conflict' });
    expect(await found('q=7002&reason=conflict')).toMatchObject([{ replacedBy: null }]);
  });

  it('finds a record that is not JSON by its Kafka key', async () => {
    await service.topics.send('requested', [{ key: 'order-7004', value: 'order=7004' }]);
    const [rejection] = await until(async () => [await found('q=order-7004')].find(({ length }) => length > 0));
    expect(rejection).toMatchObject({ reason: 'undecodable', id: null, key: 'order-7004' });
    expect(await found('q=7004')).toEqual([rejection]);
  });

  it('does not store a password that was put in the wrong field', async () => {
    const misplaced = 'https://ann:hunter2@shop.example/n?token=hunter2';
    const fields = ['endpoint', 'policy', 'method', 'delay', 'action'];
    const url = receiver.url('/misplaced');
    await service.produce(
      ...fields.map((field, n) => ({ id: `m${n}`, tenant: 'misplaced', url: n ? url : undefined, [field]: misplaced })),
    );
    for (const n of [0, 1, 2, 3, 4]) await service.outcome({ id: `m${n}`, tenant: 'misplaced', status: 'rejected' });
    const stored = await service.db.collection('rejections').find({ tenant: 'misplaced' }).toArray();
    expect(stored.find(({ id }) => id === 'm0')!.message).toContain('ann:***@shop.example');
    expect(JSON.stringify(stored)).not.toContain('hunter2');
  });
});
