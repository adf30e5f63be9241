import { afterAll, expect, it } from 'vitest';
import { metric } from '../../../support/metrics.js';
import { startReceiver } from '../../../support/receiver.js';
import { startService } from '../../../support/service.js';
import { until } from '../../../support/until.js';

const [service, receiver] = await Promise.all([startService(), startReceiver()]);
afterAll(() => Promise.all([service.close(), receiver.close()]));

it("another tenant's record overtakes a flood in its partition, and the whole flood is then delivered, with its ordering key in order", async () => {
  // Large records fill a tenant's share of memory sooner.
  const body = 'x'.repeat(30_000);
  const count = 2500;
  const keyed = (record: object) => ({ key: 'one partition', value: JSON.stringify(record) });
  await service.stop();
  for (let from = 0; from < count; from += 25) {
    const records = Array.from({ length: 25 }, (_, index) => {
      const id = from + index;
      return {
        id,
        tenant: 'flood',
        url: receiver.url(`/flood?${id}`),
        body,
        orderingKey: id % 250 === 0 ? 'key' : undefined,
      };
    });
    await service.topics.send('requested', records.map(keyed));
  }
  await service.topics.send('requested', [
    keyed({ id: 'other', tenant: 'shop', url: receiver.url('/other'), body: '' }),
  ]);
  await service.start();

  await receiver.received('/other');
  const place = receiver.requests.findIndex(({ path }) => path === '/other');
  expect(place).toBeLessThan(count * 0.8);
  const numbers = (await receiver.received('/flood', count)).map(({ url }) => Number(url.split('?')[1]));
  expect(new Set(numbers).size).toBe(count);
  expect(numbers.filter((id) => id % 250 === 0)).toEqual(Array.from({ length: 10 }, (_, index) => 250 * index));
  const lag = () => metric(service, 'callbackd_consumer_lag', { topic: `${service.prefix}.requested` });
  await until(async () => (await lag()) === 0, { everyMs: 500 });
  expect(receiver.requests).toHaveLength(count + 1);
});
