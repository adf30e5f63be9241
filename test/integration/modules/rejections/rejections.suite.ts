import { describe, expect, it } from 'vitest';
import { rejectionPageSchema } from '../../../../src/modules/rejections/rejections.schemas.js';
import { read, receiver, service } from '../shared-service.js';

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
});
