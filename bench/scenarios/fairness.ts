import { type Figure, lostOrRepeated, never, percentile } from '../result.js';
import { Flow } from '../rig/flow.js';
import type { Producer } from '../rig/producer.js';
import { headline, type Scenario, warmUp } from '../scenario.js';
import { asFastAs, latency, paced } from './timing.js';

interface Hung {
  load: string;
  /** Long enough that attempts time out, and that what is held comes back. */
  seconds: number;
  count: (seconds: number) => number;
  produce: (producer: Producer, flow: Flow) => Promise<unknown>;
}

const besideHanging = (name: string, { load, seconds: fullSeconds, count, produce }: Hung): Scenario => ({
  name,
  load: `as latency for ${fullSeconds} s, while 1,000 other receivers get ${load} and never answer`,
  against: latency,
  async run(context) {
    const { service, size, base } = context;
    await warmUp(context);
    const seconds = size(fullSeconds, 4);
    const hung = await service.flow({ count: count(seconds), receivers: 1000, answer: () => undefined });
    const healthy = await service.flow({ count: 200 * seconds });
    const [cost] = await Promise.all([paced(context, healthy, 200), produce(service.producer, hung)]);
    const p99 = percentile(healthy.latencies, 0.99);
    return {
      figures: [
        { name: "the healthy one's latency, p99", value: p99, unit: 'ms', target: { atMost: headline(base) + 100 } },
        { name: 'requests hanging at the end', value: hung.inFlight },
        lostOrRepeated(healthy),
      ],
      cost: cost && { ...cost, callbacks: healthy.count + hung.count },
    };
  },
});

const steadily = (perSecond: number): Hung => ({
  load: `${perSecond} a second`,
  seconds: 60,
  count: (seconds) => perSecond * seconds,
  produce: (producer, flow) => producer.writeAtRate(flow, perSecond, 25),
});

/** They connect together, time out together and are retried together. */
export const burst = besideHanging('burst', {
  load: 'one each at once',
  seconds: 30,
  count: () => 1000,
  produce: (producer, flow) => producer.writeAll(flow),
});
/** With their retries, they fill the room of slow destinations half-way through. */
export const stuck = besideHanging('stuck', steadily(100));
/** Most are held, and come back. */
export const hanging = besideHanging('hanging', steadily(400));

/** The most of these ascending times that any span of one second holds. */
function busiestSecond(times: number[]): number {
  let first = 0;
  return times.reduce((most, time, index) => {
    while (time - times[first]! >= 1000) first++;
    return Math.max(most, index - first + 1);
  }, 0);
}

export const rate: Scenario = {
  name: 'rate',
  load: 'two instances; a backlog of 1,000 under ratePerSecond 50, and 200 a second from another tenant to the same host',
  async run(context) {
    const { service, size } = context;
    await service.call('PUT', 'tenants/limited', { ratePerSecond: 50 });
    await service.start();
    await warmUp(context);
    const receivers = await service.receivers();
    const count = size(1000, 250);
    const limited = new Flow(receivers, { count, fields: { tenant: 'limited' } });
    const alone = new Flow(receivers, { count: size(3600, 600) });
    const other = new Flow(receivers, { count: alone.count });
    await paced(context, alone);
    await service.producer.writeBacklog(limited);
    await limited.untilDelivered(50);
    await Promise.all([limited.untilDelivered(), paced(context, other)]);

    const [aloneP99, otherP99] = [percentile(alone.latencies, 0.99), percentile(other.latencies, 0.99)];
    const { arrivals } = limited;
    const average = (1000 * (arrivals.length - 1)) / (arrivals.at(-1)! - arrivals[0]!);
    return {
      figures: [
        { name: 'average', value: average, unit: '/s', target: { atLeast: 45 } },
        { name: 'busiest second', value: busiestSecond(arrivals), target: { atMost: 65 } },
        {
          name: "the other tenant's latency, p99",
          value: otherP99,
          unit: 'ms',
          target: { atMost: asFastAs(aloneP99) },
        },
        { name: 'the same before the backlog', value: aloneP99, unit: 'ms' },
        never('second attempts', limited.retries.length),
        lostOrRepeated(limited, alone, other),
      ],
    };
  },
};

export const outage: Scenario = {
  name: 'outage',
  load: 'for a minute one receiver hangs and one refuses connections, while each gets 20 a second',
  async run({ service, size }) {
    const count = 20 * size(60, 8);
    // The breaker opens only once attempts have timed out.
    const fields = { timeout: `${size(15, 2)}s` };
    let down = true;
    const hung = await service.flow({ count, fields, answer: () => (down ? undefined : 200) });
    const closed = await service.receivers();
    const refused = new Flow(closed, { count });
    closed.close();

    await Promise.all([hung, refused].map((flow) => service.producer.writeAtRate(flow, 20)));
    const stillHanging = hung.inFlight;
    down = false;
    await closed.open();
    const backAt = Date.now();
    const recovery = async (name: string, flow: Flow): Promise<Figure> => {
      await flow.untilDelivered();
      return { name, value: (Date.now() - backAt) / 1000, unit: 's', target: { atMost: 60 } };
    };
    return {
      figures: [
        ...(await Promise.all([
          recovery('all delivered, after hanging', hung),
          recovery('all delivered, after refusing', refused),
        ])),
        // Probes overlap once one has hung for 10 s, or a 15 s time-out would hide the receiver's return for longer.
        { name: 'requests hanging as it ends', value: stillHanging, target: { atMost: 2 } },
        lostOrRepeated(hung, refused),
      ],
    };
  },
};
