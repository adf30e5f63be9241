import { afterAll, describe, expect, it } from 'vitest';
import { metric } from '../../../support/metrics.js';
import { expectGuarantees } from '../../../support/guarantees/judge.js';
import { type Receiver, startReceiver } from '../../../support/receiver.js';
import { startService } from '../../../support/service.js';
import { until } from '../../../support/until.js';
import { maxInFlight, produceBatch } from './batch.js';

const service = await startService();
const receivers: Receiver[] = [];
afterAll(() => Promise.all([service.close(), ...receivers.map((receiver) => receiver.close())]));

async function receiverThat(otherwise) {
  const receiver = await startReceiver({ otherwise });
  receivers.push(receiver);
  return receiver;
}

const breakersOpen = () => metric(service, 'callbackd_breakers_open');
const total = (outcomes) => outcomes.reduce((sum, { attempts }) => sum + attempts, 0);

describe.concurrent('300 callbacks on the ladder 5s, 10s', () => {
  it('are each sent as often as they should be, none early, with one outcome each', async () => {
    // By its number, a callback is acknowledged at its first, second or third attempt, or never.
    const failuresOf = (number) => number % 4;
    const receiver = await receiverThat(({ text, headers }) =>
      Number(headers['callbackd-attempt']) > failuresOf(JSON.parse(text).number) ? 200 : 500,
    );
    const history = await (await produceBatch(service, receiver, 'ladder', 300, { ladder: ['5s', '10s'] })).ended();

    expect(expectGuarantees(history)).toEqual({ callbacks: 300, attempts: 75 * (1 + 2 + 3 + 3), repeats: 0 });
    for (let number = 0; number < 300; number++) {
      const requests = receiver.at(`/ladder/${number}`);
      expect(requests).toHaveLength(Math.min(failuresOf(number) + 1, 3));
      requests.slice(1).forEach(({ at }, step) => {
        expect(at - requests[step].answeredAt!).toBeGreaterThanOrEqual([5000, 10_000][step]);
      });
      expect(history.outcomes.filter(({ id }) => id === `ladder-${number}`)).toMatchObject([
        { status: failuresOf(number) < 3 ? 'delivered' : 'failed', attempts: requests.length },
      ]);
    }
  });
});

describe.concurrent("a tenant's concurrency", () => {
  it('is reached and never exceeded, spends no attempt, and limits no other tenant at the same host', async () => {
    await service.api.put('/v1/tenants/narrow', { concurrency: 3 });
    // Each tenant's first requests are answered only once this many are in flight together.
    const together = { narrow: 3, wide: 20 };
    const receiver = await receiverThat(async ({ path }) => {
      const tenant = path.split('/')[1];
      await until(() => receiver.requests.filter((each) => each.path.includes(tenant)).length >= together[tenant]);
      return { delayMs: 50 };
    });
    const narrow = await produceBatch(service, receiver, 'narrow', 30, { tenant: 'narrow' });
    const wide = await produceBatch(service, receiver, 'wide', 20, { tenant: 'wide' });

    const { received, outcomes } = await narrow.ended();
    expect(maxInFlight((await wide.ended()).received)).toBe(20);
    expect(maxInFlight(received)).toBe(3);
    expect(outcomes.map(({ status, attempts }) => [status, attempts])).toEqual(Array(30).fill(['delivered', 1]));
  });
});

describe.concurrent('a receiver that hangs', () => {
  it('holds up no other receiver, even in the same partition', async () => {
    const [hung, healthy] = await Promise.all([receiverThat('hang'), receiverThat(200)]);
    const messages = Array.from({ length: 200 }, (_, number) => ({
      key: 'one partition',
      value: JSON.stringify({ id: `mixed-${number}`, url: (number < 180 ? hung : healthy).url(), timeout: '60s' }),
    }));
    await service.topics.send('requested', messages);

    await healthy.received('/', 20);
    // 32 is the concurrency limit of a destination that has never replied. None of its requests has timed out yet.
    expect(await hung.received('/', 32)).toHaveLength(32);
    expect(service.logs.filter(({ result }) => result === 'timeout')).toEqual([]);
  });
});

describe.concurrent('the circuit breaker', () => {
  async function openBreaker(receiver: Receiver, name: string) {
    await (await produceBatch(service, receiver, name, 10, { maxAttempts: 1 })).ended();
  }

  it.sequential(
    'lets one request at a time reach a dead receiver, and spends no attempt of the callbacks that it parks',
    async () => {
      let status = 503;
      const receiver = await receiverThat(() => ({ status, delayMs: 100 }));
      expect(await breakersOpen()).toBe(0);
      await openBreaker(receiver, 'opener');
      expect(await breakersOpen()).toBe(1);

      const held = await produceBatch(service, receiver, 'held', 40, { ladder: ['2s'], maxAttempts: 50 });
      await until(async () => {
        const { items } = (await service.api.get(`/v1/callbacks?host=127.0.0.1:${receiver.port}`)).body;
        return items.filter(({ waitingFor }) => waitingFor === 'destination').length >= 30;
      });
      await until(() => held.received().length >= 2);
      status = 200;
      const probes = held.received();
      expect(maxInFlight(probes)).toBe(1);
      expect(probes.length).toBeLessThanOrEqual(1 + (Date.now() - held.at) / 1000);

      const { outcomes } = await held.ended();
      expect(outcomes.map((outcome) => outcome.status)).toEqual(Array(40).fill('delivered'));
      expect(total(outcomes)).toBe(40 + probes.length);
      expect(await breakersOpen()).toBe(0);
    },
  );

  it.sequential('fails a callback as unreachable once it has been parked for the length of its ladder', async () => {
    const gone = await startReceiver();
    await gone.close();
    await openBreaker(gone, 'refused');
    expect(await breakersOpen()).toBe(1);

    const { outcomes } = await (await produceBatch(service, gone, 'gone', 40, { ladder: ['1s'] })).ended();
    const unreachable = outcomes.filter(({ reason }) => reason === 'unreachable');
    expect(outcomes.map(({ status }) => status)).toEqual(Array(40).fill('failed'));
    expect(unreachable.filter(({ attempts }) => attempts === 0).length).toBeGreaterThanOrEqual(20);
    expect(await metric(service, 'callbackd_outcomes_total', { reason: 'unreachable' })).toBe(unreachable.length);
  });
});
