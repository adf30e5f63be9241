import { setTimeout } from 'node:timers/promises';
import { type Figure, lostOrRepeated, median, never, percentile, type Result } from '../result.js';
import type { Flow } from '../rig/flow.js';
import { type Context, headline, type Scenario, warmUp } from '../scenario.js';

const PER_SECOND = 200;

/** The bound on a p99 that should not differ from this one, with room for chance. */
export const asFastAs = (p99: number): number => 2 * p99 + 20;

function spread(name: string, values: number[], atMost?: number): Figure[] {
  return [
    { name: `${name}, p99`, value: percentile(values, 0.99), unit: 'ms', target: atMost ? { atMost } : undefined },
    { name: `${name}, p50`, value: percentile(values, 0.5), unit: 'ms' },
  ];
}

/** Produces a flow at an even pace, and waits for its end. */
export async function paced({ service }: Context, flow: Flow, perSecond = PER_SECOND): Promise<Result['cost']> {
  const usage = await service.meter(async () => {
    await service.producer.writeAtRate(flow, perSecond);
    await flow.untilDelivered();
  });
  return { ...usage, callbacks: flow.count };
}

/** Every attempt fails until the ladder's last. Lateness is how long after its step each retry came. */
export async function climb(context: Context, count: number, steps: number[], atMost?: number): Promise<Result> {
  const flow = await context.service.flow({
    count,
    fields: { ladder: steps.map((ms) => `${ms}ms`) },
    answer: (attempt) => (attempt > steps.length ? 200 : 500),
  });
  const cost = await paced(context, flow);
  const lateness = flow.retries.map(({ attempt, afterMs }) => afterMs - (steps[attempt - 2] ?? 0));
  const early = lateness.filter((ms) => ms < 0).length;
  return { figures: [...spread('lateness', lateness, atMost), never('early', early), lostOrRepeated(flow)], cost };
}

/** The least that storing a callback before sending it adds to its latency: one insert, with nothing else going on. */
async function timeInsert({ service }: Context): Promise<Figure> {
  const collection = service.mongo.db.collection('timed');
  const times: number[] = [];
  while (times.length < 2 * PER_SECOND) {
    await setTimeout(1000 / PER_SECOND);
    const startedAt = performance.now();
    await collection.insertOne({ body: Buffer.alloc(1024) });
    times.push(performance.now() - startedAt);
  }
  return { name: 'one insert alone, p50', value: median(times), unit: 'ms' };
}

export const latency: Scenario = {
  name: 'latency',
  load: '200 a second for 20 s; timed from the produce call to the receiver',
  async run(context) {
    await warmUp(context);
    const flow = await context.service.flow({ count: PER_SECOND * context.size(20, 3) });
    const cost = await paced(context, flow);
    return { figures: [...spread('latency', flow.latencies), await timeInsert(context), lostOrRepeated(flow)], cost };
  },
};

export const retry: Scenario = {
  name: 'retry',
  load: '200 a second for 10 s; each first attempt gets a 500, and the step is 5 s',
  async run(context) {
    await warmUp(context);
    return climb(context, PER_SECOND * context.size(10, 2), [5000]);
  },
};

export const lateness: Scenario = {
  name: 'lateness',
  load: '300 callbacks that climb the ladder 5s, 10s, on a service that has just started',
  run: (context) => climb(context, 300, [5000, 10_000], 1000),
};

export const neighbour: Scenario = {
  name: 'neighbour',
  load: '200 a second for 15 s; 1 in 20 goes to a receiver that never answers',
  against: latency,
  async run(context) {
    const { service, size, base } = context;
    await warmUp(context);
    const seconds = size(15, 3);
    const silentRate = PER_SECOND / 20;
    const silent = await service.flow({ count: silentRate * seconds, answer: () => undefined });
    const others = await service.flow({ count: (PER_SECOND - silentRate) * seconds });
    const [cost] = await Promise.all([
      paced(context, others, PER_SECOND - silentRate),
      service.producer.writeAtRate(silent, silentRate),
    ]);
    return {
      figures: [...spread("the others' latency", others.latencies, asFastAs(headline(base))), lostOrRepeated(others)],
      cost,
    };
  },
};
