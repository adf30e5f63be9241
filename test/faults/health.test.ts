import { describe, expect, it, type TestContext } from 'vitest';
import { groupBy } from '../support/guarantees/history.js';
import { startReceiver } from '../support/receiver.js';
import { startService } from '../support/service.js';
import { until } from '../support/until.js';
import { FULL } from './support/fault-run.js';

const MERCHANTS = 500;
const LONG = { timeoutMs: 180_000, everyMs: 200 };

async function startTwo(test: TestContext, env = {}) {
  const [service, receiver] = await Promise.all([startService({ env }), startReceiver()]);
  test.onTestFinished(() => Promise.all([service.close(), receiver.close()]));
  return { service, receiver, instances: [service, await service.another()] };
}

describe.runIf(FULL)('two instances', { timeout: 600_000 }, () => {
  it(`announce each of ${MERCHANTS} failing merchants once, and its recovery once, though both are killed half-way`, async (test) => {
    const { service, receiver, instances } = await startTwo(test, { CALLBACKD_FAILING_AFTER: '3s' });
    const events: any[] = [];
    await service.topics.watch(['health'], ({ value }) => events.push(JSON.parse(String(value))));
    const idsOf = (type: string) => new Set(events.filter((it) => it.type === type).map(({ eventId }) => eventId));
    const toEach = (id: string, url: string) =>
      Array.from({ length: MERCHANTS }, (_, n) => ({
        id: `${id}-${n}`,
        tenant: `shop-${n}`,
        url,
        ladder: ['20s'],
        maxAttempts: 50,
      }));

    await service.produce(...toEach('first', receiver.url('/notify', 500)));
    await until(() => events.length > 0, { ...LONG, everyMs: 5 });
    await Promise.all(instances.map((instance) => instance.kill()));
    await Promise.all(instances.map((instance) => instance.start()));
    await until(() => idsOf('destination.failing').size >= MERCHANTS, LONG);
    expect((await service.api.get('/v1/destinations?limit=1')).body.faults).toEqual({ theirs: MERCHANTS, ours: 0 });

    receiver.url('/notify', 200);
    await until(() => idsOf('destination.recovered').size >= MERCHANTS, LONG);
    const distinct = new Set(events.map((event) => JSON.stringify(event)));
    expect(distinct.size).toBe(2 * MERCHANTS);
    expect(groupBy(events, ({ tenant, type }) => `${tenant} ${type}`).size).toBe(2 * MERCHANTS);
  });

  it('stop sending within 2 s of a pause, and start again within 2 s of the resume', async (test) => {
    const { service, receiver } = await startTwo(test);
    let produced = 0;
    const produce = () => {
      const next = () => ({ id: `pay-${++produced}`, tenant: `shop-${produced % 20}`, url: receiver.url('/notify') });
      void service.produce(...Array.from({ length: 5 }, next));
    };
    const load = setInterval(produce, 100);
    test.onTestFinished(() => clearInterval(load));
    await receiver.received('/notify', 100);

    await service.api.post('/v1/pause');
    const [pausedAt, producedBefore] = [Date.now(), produced];
    await until(() => produced > producedBefore + 300);
    clearInterval(load);
    const sent = receiver.requests.length;
    expect(receiver.requests.at(-1)!.at - pausedAt).toBeLessThan(2000);

    await service.api.post('/v1/resume');
    const resumedAt = Date.now();
    await receiver.received('/notify', produced);
    expect(receiver.requests[sent].at - resumedAt).toBeLessThan(2000);
    expect(new Set(receiver.requests.map(({ headers }) => headers['webhook-id'])).size).toBe(produced);
  });
});
