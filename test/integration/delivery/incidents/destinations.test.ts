import { afterAll, describe, expect, it } from 'vitest';
import { destinationPageSchema } from '../../../../src/modules/destinations/destinations.schemas.js';
import { startReceiver } from '../../../support/receiver.js';
import { startService } from '../../../support/service.js';
import { until } from '../../../support/until.js';
import { produceBatch } from '../fairness/batch.js';

const service = await startService();
const receiver = await startReceiver({
  otherwise: ({ path }) => (path.startsWith('/dead') ? 503 : path.startsWith('/failing') ? 500 : 200),
});
afterAll(() => Promise.all([service.close(), receiver.close()]));

const list = async (query: string) =>
  destinationPageSchema.parse((await service.api.get(`/v1/destinations?${query}`)).body);
const parkedOf = (tenant: string) => service.db.collection('parked').countDocuments({ tenant });

describe.concurrent('a receiver that says 429', () => {
  it('is throttled, and gets every callback with few refusals', async ({ onTestFinished }) => {
    let [second, used] = [0, 0];
    const busy = await startReceiver({
      otherwise: ({ at }) => {
        if (Math.floor(at / 1000) !== second) [second, used] = [Math.floor(at / 1000), 0];
        return ++used <= 40 ? 200 : 429;
      },
    });
    onTestFinished(() => busy.close());
    const batch = await produceBatch(service, busy, 'busy', 400, { tenant: 'busy', ladder: ['2s'], maxAttempts: 6 });
    await until(async () => (await list('tenant=busy&state=throttled')).total === 1);
    const { received, outcomes } = await batch.ended();
    expect(outcomes.filter(({ status }) => status !== 'delivered')).toEqual([]);
    expect(received.length).toBeLessThan(400 + 200);
  });
});

describe.concurrent('a backlog under a rate', () => {
  it('is released when the rate is removed', async () => {
    await service.api.put('/v1/tenants/limited', { ratePerSecond: 0.1 });
    const batch = await produceBatch(service, receiver, 'limited', 200, { tenant: 'limited' });
    await until(async () => (await parkedOf('limited')) >= 190);
    await service.api.patch('/v1/tenants/limited', { ratePerSecond: null });
    expect((await batch.ended()).received).toHaveLength(200);
    await until(async () => (await service.db.collection('backlogs').countDocuments({ tenant: 'limited' })) === 0);
    expect(await parkedOf('limited')).toBe(0);
  });
});

describe.concurrent('a parked callback', () => {
  it('ends at its expiresAt behind a pause, an ordering key and a dead receiver', async () => {
    await service.api.post('/v1/tenants/paused/pause');
    await service.produce({
      id: 'stuck',
      tenant: 'ordered',
      orderingKey: 'key',
      url: receiver.url('/stuck', 500),
      body: '',
      ladder: ['1h'],
    });
    await (await produceBatch(service, receiver, 'dead-opener', 10, { tenant: 'dead', ladder: [] })).ended();
    const expiresAt = new Date(Date.now() + 5000).toISOString();
    const batches = await Promise.all([
      produceBatch(service, receiver, 'paused', 20, { tenant: 'paused', expiresAt }),
      produceBatch(service, receiver, 'ordered', 20, { tenant: 'ordered', orderingKey: 'key', expiresAt }),
      produceBatch(service, receiver, 'dead', 40, { tenant: 'dead', ladder: ['1h'], expiresAt }),
    ]);
    for (const batch of batches) {
      const { outcomes } = await batch.ended();
      expect(outcomes.filter(({ status, finishedAt }) => status !== 'expired' || finishedAt < expiresAt)).toEqual([]);
    }
    expect((await service.api.get('/v1/callbacks/stuck?tenant=ordered')).body.status).toBe('retrying');
  });
});

describe.concurrent('the list of destinations', () => {
  it('lists every failing destination, however many, in pages and before the healthy ones', async () => {
    const records = Array.from({ length: 130 }, (_, n) => ({
      id: 'a',
      tenant: `many-${n}`,
      url: receiver.url('/failing'),
      body: '',
      ladder: ['2h'],
    }));
    await service.produce(
      ...records,
      ...['a', 'b'].map((id) => ({ id, tenant: 'many-well', url: receiver.url('/well'), body: '' })),
    );
    await until(async () => (await list('q=MANY-')).total === 131);

    const items: any[] = [];
    for (let next: string | null = ''; next !== null;) {
      const page = await list(`q=many-&limit=26${next && `&cursor=${next}`}`);
      items.push(...page.items);
      next = page.next;
    }
    expect([items.length, new Set(items.map(({ tenant }) => tenant)).size]).toEqual([131, 131]);
    expect(items[0]).toMatchObject({ state: 'failing', lastStatusCode: 500, breaker: 'closed' });
    expect(items.at(-1)).toMatchObject({ tenant: 'many-well', state: 'healthy', failingSince: null });
    await until(async () => (await list('tenant=many-7')).items[0].open === 1);

    const totals = ['state=failing', 'state=healthy', 'state=down', 'failingFor=1ms', 'failingFor=1h'].map((filter) =>
      list(`q=many-&${filter}`),
    );
    expect((await Promise.all(totals)).map(({ total }) => total)).toEqual([130, 1, 0, 130, 0]);
    expect((await list('q=.*')).total).toBe(0);
  });

  it.each(['state=ill', 'failingFor=5', 'cursor=e30'])('refuses %s', async (query) => {
    expect((await service.api.get(`/v1/destinations?${query}`)).status).toBe(400);
  });
});
