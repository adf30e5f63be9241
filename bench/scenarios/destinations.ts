import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Figure, lostOrRepeated, never, percentile } from '../result.js';
import { Flow } from '../rig/flow.js';
import { waitFor, STALLED_AFTER_MS } from '../rig/wait.js';
import { type Context, type Scenario, warmUp } from '../scenario.js';
import { paced } from './timing.js';

const secondsSince = (at: number): number => (Date.now() - at) / 1000;

export const overloaded: Scenario = {
  name: 'overloaded',
  load: 'two instances; 3,000 on the ladder 5s 10s 10s, to a receiver that takes 100 in each second and says 429 to the rest',
  async run({ service, size }) {
    await service.start();
    const quota = { second: 0, used: 0, refused: 0 };
    const answer = (): number => {
      const second = Math.floor(Date.now() / 1000);
      if (second !== quota.second) [quota.second, quota.used] = [second, 0];
      if (++quota.used <= 100) return 200;
      quota.refused++;
      return 429;
    };
    const flow = await service.flow({ count: size(3000, 500), fields: { ladder: ['5s', '10s', '10s'] }, answer });
    const startedAt = Date.now();
    await service.producer.writeAll(flow);
    await flow.untilDelivered();
    return {
      figures: [
        {
          name: 'all delivered in',
          value: secondsSince(startedAt),
          unit: 's',
          target: { atMost: (2 * flow.count) / 100 },
        },
        { name: 'refusals', value: quota.refused, target: { atMost: 750 } },
        lostOrRepeated(flow),
      ],
    };
  },
};

/** Waits until the flow is stored, and then measures what its waiting costs and how another tenant's retries fare. */
async function costOfWaiting(context: Context, flow: Flow): Promise<Figure[]> {
  const { service, size } = context;
  const stored = (): Promise<number> => service.mongo.db.collection('states').estimatedDocumentCount();
  const before = await stored();
  await service.producer.writeAll(flow);
  const writtenAt = Date.now();
  await waitFor(async () => (await stored()) >= before + flow.count, 3 * STALLED_AFTER_MS, 500);
  const storedInSeconds = secondsSince(writtenAt);
  // The measured span ends 100 s after the last record, if the machine is fast enough for that.
  await sleep(Math.max(0, writtenAt + size(80_000, 5000) - Date.now()));

  const ticketsBefore = await service.producer.tickets();
  const { cpuMs, seconds } = await service.meter(() => sleep(size(20_000, 3000)));
  const tickets = (await service.producer.tickets()) - ticketsBefore;
  const retries = await service.flow({ count: 1000, fields: { ladder: ['5s'] }, answer: (n) => (n > 1 ? 200 : 500) });
  await paced(context, retries);
  const lateness = retries.retries.map(({ afterMs }) => afterMs - 5000);
  return [
    { name: 'tickets', value: tickets / seconds, unit: '/s', target: { atMost: 20 } },
    { name: 'CPU', value: cpuMs.service / seconds / 10, unit: '%', target: { atMost: 5 } },
    { name: 'all parked after the last record', value: storedInSeconds, unit: 's', target: { atMost: 80 } },
    {
      name: "another tenant's retries, lateness p99",
      value: percentile(lateness, 0.99),
      unit: 'ms',
      target: { atMost: 1000 },
    },
    lostOrRepeated(retries),
  ];
}

export const dead: Scenario = {
  name: 'dead',
  load: '300,000 wait for a receiver that refuses connections; measured from 80 to 100 s after the last record',
  async run(context) {
    await warmUp(context);
    const receivers = await context.service.receivers();
    const flow = new Flow(receivers, { count: context.size(300_000, 5000), fields: { tenant: 'dead' } });
    receivers.close();
    return { figures: await costOfWaiting(context, flow) };
  },
};

export const secret: Scenario = {
  name: 'secret',
  load: 'as dead, with 20,000 for a tenant whose signing secret no key opens',
  async run(context) {
    const { service, size } = context;
    await service.call('PUT', 'tenants/locked', {
      signing: { scheme: 'stripe', secrets: [randomBytes(24).toString('hex')] },
    });
    await service.stop();
    await service.start({ CALLBACKD_ENCRYPTION_KEY: randomBytes(32).toString('base64') });
    const flow = await service.flow({ count: size(20_000, 2000), fields: { tenant: 'locked' } });
    return { figures: [...(await costOfWaiting(context, flow)), never('sent', flow.arrivals.length)] };
  },
};

export const returned: Scenario = {
  name: 'returned',
  load: '40,000 wait for a receiver that refuses connections for two minutes; then it is back',
  async run(context) {
    const { service, size } = context;
    await warmUp(context);
    const receivers = await service.receivers();
    const flow = new Flow(receivers, { count: size(40_000, 3000), fields: { tenant: 'dead' } });
    receivers.close();
    await service.producer.writeAll(flow);
    await sleep(size(120_000, 5000));
    await receivers.open();
    const backAt = Date.now();
    await flow.untilDelivered(1);
    const noticed = secondsSince(backAt);
    const usage = await service.meter(() => flow.untilDelivered(0.99 * flow.count));
    const figures: Figure[] = [
      { name: '99 % delivered in', value: secondsSince(backAt), unit: 's', target: { atMost: 60 } },
      { name: 'noticed in', value: noticed, unit: 's', target: { atMost: 15 } },
    ];
    await flow.untilDelivered();
    return { figures: [...figures, lostOrRepeated(flow)], cost: { ...usage, callbacks: flow.count } };
  },
};

export const raised: Scenario = {
  name: 'raised',
  load: '3,000 wait under a ratePerSecond of 1, which is then removed',
  async run({ service }) {
    await service.call('PUT', 'tenants/limited', { ratePerSecond: 1 });
    const flow = await service.flow({ count: 3000, fields: { tenant: 'limited' } });
    await service.producer.writeAll(flow);
    await flow.untilDelivered(8);
    await service.call('PATCH', 'tenants/limited', { ratePerSecond: null });
    const raisedAt = Date.now();
    await waitFor(() => flow.delivered === flow.count, STALLED_AFTER_MS);
    const figure = { name: 'all delivered in', value: secondsSince(raisedAt), unit: 's', target: { atMost: 10 } };
    return { figures: [figure, lostOrRepeated(flow)] };
  },
};

export const expiry: Scenario = {
  name: 'expiry',
  load: '500 each behind a pause, an orderingKey and a dead receiver, with one expiresAt',
  async run({ service, size }) {
    const at = Date.now() + size(40_000, 25_000);
    const common = { expiresAt: new Date(at).toISOString(), ladder: ['1h'] };
    await service.call('POST', 'tenants/paused/pause');
    const flows = await Promise.all([
      service.flow({ count: 500, fields: { ...common, tenant: 'paused' } }),
      service.flow({
        count: 500,
        fields: (index) => ({ ...common, orderingKey: 'one', ...(index === 0 && { expiresAt: undefined }) }),
        answer: () => 500,
      }),
      service.flow({ count: 500, fields: { ...common, tenant: 'dead' }, answer: () => 503 }),
    ]);
    // The key's first callback never expires, and holds up the rest.
    await service.producer.send(flows[1].records(0, 1).map(({ value }) => JSON.parse(value) as { id: string }));
    await waitFor(() => flows[1].arrivals.length > 0, STALLED_AFTER_MS);
    for (const flow of flows) await service.producer.writeAll(flow);
    await sleep(at - Date.now());
    await waitFor(async () => (await service.count({ status: 'expired' })) >= 1499, STALLED_AFTER_MS, 100);
    return { figures: [{ name: 'all expired within', value: secondsSince(at), unit: 's', target: { atMost: 5 } }] };
  },
};
