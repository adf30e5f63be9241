import { afterAll, describe, expect, it } from 'vitest';
import { metric } from '../../../support/metrics.js';
import { expectGuarantees } from '../../../support/guarantees/judge.js';
import { startReceiver } from '../../../support/receiver.js';
import { startService } from '../../../support/service.js';
import { until } from '../../../support/until.js';
import { maxInFlight, numberOf, produceBatch } from './batch.js';

const receiver = await startReceiver({ otherwise: { delayMs: 10 } });
const service = await startService();
afterAll(() => Promise.all([service.close(), receiver.close()]));
await service.api.put('/v1/tenants/limited', { ratePerSecond: 50 });
const second = await service.another();
await service.ready();

const upTo = (count) => Array.from({ length: count }, (_, number) => number);
const attemptsBy = (instance, tenant) => instance.logs.filter((line) => line.attempt && line.tenant === tenant);

describe.concurrent('a rate of 50 a second', () => {
  it('holds for both instances together, spends no attempt, and slows no other tenant at the host', async () => {
    const limited = await produceBatch(service, receiver, 'limited', 400, { tenant: 'limited' });
    const free = await produceBatch(service, receiver, 'free', 100, { tenant: 'free' });
    const [{ received, outcomes }, others] = await Promise.all([limited.ended(), free.ended()]);

    // A busy machine only makes a request later, so this lower bound holds there too. The benchmark checks the rate in
    // each second.
    received.forEach(({ at }, number) => expect(at - limited.at).toBeGreaterThanOrEqual(20 * (number - 1)));
    expect(outcomes.map(({ status, attempts }) => [status, attempts])).toEqual(Array(400).fill(['delivered', 1]));
    expect(received).toHaveLength(400);
    for (const instance of [service, second]) expect(attemptsBy(instance, 'limited')).not.toEqual([]);
    expect(others.received.at(-1)!.at).toBeLessThan(received.at(-1)!.at);
  });
});

describe.concurrent('an orderingKey', () => {
  it('sends one at a time and in order, through retries and a failure', async () => {
    const lanes = await Promise.all(
      upTo(6).map((lane) => {
        receiver.url(`/lane${lane}/1`, 500, 200);
        receiver.url(`/lane${lane}/3`, 500);
        const fields = { tenant: 'ordered', orderingKey: `key-${lane}`, ladder: ['500ms', '500ms'] };
        return produceBatch(service, receiver, `lane${lane}`, 6, fields);
      }),
    );

    for (const lane of lanes) {
      const history = await lane.ended();
      expect(history.received.map(numberOf)).toEqual([0, 1, 1, 2, 3, 3, 3, 4, 5]);
      expect(maxInFlight(history.received)).toBe(1);
      expectGuarantees(history);
    }
    for (const instance of [service, second]) expect(attemptsBy(instance, 'ordered')).not.toEqual([]);
  });

  it('holds up no other key and no offset while its lane is stuck for an hour', async () => {
    receiver.url('/stuck/0', 500);
    const stuck = await produceBatch(service, receiver, 'stuck', 5, { orderingKey: 'stuck', ladder: ['1h'] });
    await receiver.received('/stuck/0');
    const behind = { id: 'behind', orderingKey: 'other', url: receiver.url('/behind') };
    await service.topics.send('requested', [{ key: 'stuck', value: JSON.stringify(behind) }]);

    expect(await service.outcome('behind')).toMatchObject({ status: 'delivered' });
    const lag = () => metric(service, 'callbackd_consumer_lag', { topic: `${service.prefix}.requested` });
    await until(async () => (await lag()) === 0, { everyMs: 500 });
    expect(stuck.received().map(numberOf)).toEqual([0]);
    expect((await service.api.get('/v1/callbacks/stuck-4')).body).toMatchObject({ waitingFor: 'lane' });

    await service.api.post('/v1/callbacks/stuck-0/cancel');
    expect((await stuck.ended()).received.map(numberOf)).toEqual(upTo(5));
  });
});

describe('an orderingKey, when an instance crashes', () => {
  it('keeps its order, and repeats only the attempt that was in flight', async () => {
    let crashed = false;
    const count = 12;
    const lanes = await Promise.all(
      upTo(count).map((lane) => {
        receiver.url(`/crash${lane}/2`, () => until(() => crashed).then(() => 200));
        const fields = {
          tenant: 'crashing',
          orderingKey: `key-${lane}`,
          ladder: ['500ms'],
          maxAttempts: 20,
          timeout: '3s',
        };
        return produceBatch(service, receiver, `crash${lane}`, 5, fields);
      }),
    );
    await Promise.all(upTo(count).map((lane) => receiver.received(`/crash${lane}/2`)));
    await second.kill();
    crashed = true;

    let repeats = 0;
    for (const lane of lanes) {
      const { received, outcomes } = await lane.ended();
      const numbers = received.map(numberOf);
      expect(numbers).toEqual(numbers.toSorted((a, b) => a - b));
      expect(numbers.filter((number) => number !== 2)).toEqual([0, 1, 3, 4]);
      expect(new Set(outcomes.map(({ status }) => status))).toEqual(new Set(['delivered']));
      repeats += numbers.length - 5;
    }
    expect(repeats).toBeGreaterThan(0);
  });
});
