import { type Figure, lostOrRepeated, never, percentile } from '../result.js';
import { Flow } from '../rig/flow.js';
import { headline, type Scenario, warmUp } from '../scenario.js';
import { latency, paced } from './timing.js';

const besideHanging = (name: string, perSecond: number): Scenario => ({
  name,
  load: `as latency, while 1,000 other receivers get ${perSecond} a second and never answer`,
  against: latency,
  async run(context) {
    const { service, size, base } = context;
    await warmUp(context);
    // Longer than the time-out, so that the first attempts also end within it.
    const seconds = size(20, 4);
    const hung = await service.flow({ count: perSecond * seconds, receivers: 1000, answer: () => undefined });
    const healthy = await service.flow({ count: 200 * seconds });
    const [cost] = await Promise.all([paced(context, healthy, 200), service.producer.pace(hung, perSecond, 25)]);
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

/** Enough to fill the room of slow destinations, so that the rest are held and come back. */
export const hanging = besideHanging('hanging', 400);
/** Every request finds room. */
export const stuck = besideHanging('stuck', 100);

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
  load: 'two instances; a backlog of 1,000 under ratePerSecond 50, and another tenant at the same host',
  async run({ service, size }) {
    await service.putTenant('limited', { ratePerSecond: 50 });
    await service.start();
    const receivers = await service.receivers();
    const count = size(1000, 250);
    const limited = new Flow(receivers, { count, fields: { tenant: 'limited' } });
    const other = new Flow(receivers, { count });
    await service.producer.backlog(limited);
    await service.producer.pace(other, 50);
    await Promise.all([limited.delivering(), other.delivering()]);

    const { arrivals } = limited;
    const average = (1000 * (arrivals.length - 1)) / (arrivals.at(-1)! - arrivals[0]!);
    return {
      figures: [
        { name: 'average', value: average, unit: '/s', target: { atLeast: 45 } },
        { name: 'busiest second', value: busiestSecond(arrivals), target: { atMost: 65 } },
        { name: "the other tenant's latency, p99", value: percentile(other.latencies, 0.99), unit: 'ms' },
        never('second attempts', limited.retries.length),
        lostOrRepeated(limited, other),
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

    await Promise.all([hung, refused].map((flow) => service.producer.pace(flow, 20)));
    const stillHanging = hung.inFlight;
    down = false;
    await closed.open();
    const backAt = Date.now();
    const recovery = async (name: string, flow: Flow): Promise<Figure> => {
      await flow.delivering();
      return { name, value: (Date.now() - backAt) / 1000, unit: 's', target: { atMost: 60 } };
    };
    return {
      figures: [
        ...(await Promise.all([
          recovery('all delivered, after hanging', hung),
          recovery('all delivered, after refusing', refused),
        ])),
        { name: 'requests hanging as it ends', value: stillHanging, target: { atMost: 1 } },
        lostOrRepeated(hung, refused),
      ],
    };
  },
};
