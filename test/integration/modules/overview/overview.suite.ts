import { describe, expect, it } from 'vitest';
import { activitySchema, tiersSchema } from '../../../../src/modules/overview/overview.schemas.js';
import { destinationPageSchema } from '../../../../src/modules/destinations/destinations.schemas.js';
import { policyListSchema } from '../../../../src/modules/policies/policies.schemas.js';
import { rejectionPageSchema } from '../../../../src/modules/rejections/rejections.schemas.js';
import { until } from '../../../support/until.js';
import { ended, fitting, receiver, service } from '../shared-service.js';

const read = async (schema, path: string) => fitting(schema, await service.api.get(`/v1/${path}`));
const once = (schema, path: string, holds) =>
  until(async () => [await read(schema, path)].find(holds), { everyMs: 250, what: `${path} to show ${holds}` });

describe.concurrent('the overview', () => {
  it('shows a ticket that waits as waiting, not as overdue', async () => {
    await service.api.post('/v1/callbacks', { url: receiver.url('/tier'), body: {}, delay: '12m' });
    const tiers = await once(tiersSchema, 'tiers', ({ items }) => items[6].waiting && items[6].overdueSeconds === 0);
    expect(tiers.items.map(({ tier }) => tier).join(' ')).toBe('5s 10s 30s 1m 2m 5m 10m 30m 1h 2h');
    expect(tiers.items[6]).toMatchObject({ topic: `${service.prefix}.retry.10m`, seconds: 600, waiting: 1 });
    expect(tiers).toMatchObject({ workers: 1, requested: { topic: `${service.prefix}.requested` } });
  });

  it('shows who is failing', async () => {
    await ended({ tenant: 'failing', url: receiver.url('/failing', 500), body: {}, ladder: ['100ms'] });
    const { items } = await once(
      destinationPageSchema,
      'destinations?tenant=failing',
      (it) => it.items[0]?.failures === 2,
    );
    const host = `127.0.0.1:${receiver.port}`;
    expect(items).toMatchObject([
      { host, attempts: 2, breaker: 'closed', lastError: 'bad_status', lastStatusCode: 500 },
    ]);
  });

  it('lists what was refused, and why', async () => {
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

  it('counts deliveries over time, in every window', async () => {
    await ended({ url: receiver.url('/counted'), body: {} });
    for (const [window, seconds] of Object.entries({
      '15m': 900,
      '1h': 3600,
      '6h': 21_600,
      '24h': 86_400,
      '7d': 604_800,
    })) {
      const { items, stepSeconds } = await once(activitySchema, `activity?window=${window}`, (it) =>
        it.items.some(({ delivered }) => delivered > 0),
      );
      expect(items.length * stepSeconds).toBe(seconds);
    }
  });

  it('lists the policies', async () => {
    const { items } = await read(policyListSchema, 'policies');
    expect(items.find(({ name }) => name === 'quick')).toMatchObject({ ladder: ['5s', '30s', '2m'], timeout: '15s' });
  });
});
