import { setTimeout as sleep } from 'node:timers/promises';
import { type Figure, never, percentile, ratio } from '../result.js';
import type { Flow, FlowOptions } from '../rig/flow.js';
import { waitFor, STALLED_AFTER_MS } from '../rig/wait.js';
import { type Context, headline, type Scenario, warmUp } from '../scenario.js';
import { drain } from './throughput.js';

const OTHERS_PER_SECOND = 50;
/** Enough for the longest flood on a slow machine. Only as many are written as the flood lasts for. */
const MOST_OTHERS = 60_000;
const STEP_MS = 5000;

const floodSize = ({ size }: Context): number => size(1_000_000, 30_000);
const floodOf = (context: Context, fields?: object): Promise<Flow> =>
  context.service.flow({ count: floodSize(context), fields: { tenant: 'flood', ...fields } });
const othersOf = ({ service }: Context, options?: Partial<FlowOptions>): Promise<Flow> =>
  service.flow({ count: MOST_OTHERS, ...options });

/** Writes the other tenant's callbacks at an even pace while `work` runs, and returns how many never arrived. */
async function beside({ service }: Context, others: Flow, work: Promise<unknown>): Promise<Figure> {
  let isOver = false;
  const pacing = service.producer.writeAtRate(others, OTHERS_PER_SECOND, 20, () => isOver);
  await work.finally(() => (isOver = true));
  const count = await pacing;
  await others.untilDelivered(count);
  return never("the other tenant's lost or repeated", count - others.delivered + others.repeats);
}

function p99(name: string, values: number[], atMost: number): Figure {
  return { name: `${name}, p99`, value: percentile(values, 0.99), unit: 'ms', target: { atMost } };
}

export const flood: Scenario = {
  name: 'flood',
  load: 'one tenant writes a million as fast as it can, and another 50 a second until the million are delivered',
  against: drain,
  async run(context) {
    const { service, base } = context;
    await warmUp(context);
    const [million, others] = [await floodOf(context), await othersOf(context)];
    let whileWritten = 0;
    let lagError = 0;
    const work = service.meter(async () => {
      await service.producer.writeAll(million);
      whileWritten = others.latencies.length;
      const { requested } = await service.call<{ requested: { waiting: number } }>('GET', 'tiers');
      lagError = requested.waiting / (million.count - million.delivered);
      await million.untilDelivered();
    });
    const lost = await beside(context, others, work);
    const cost = { ...(await work), callbacks: million.count };
    return {
      figures: [
        p99("the other tenant's latency", others.latencies, 1000),
        p99('the same while the million are written', others.latencies.slice(0, whileWritten), 1000),
        {
          name: "the flood's throughput, first record to last delivery",
          value: million.count / cost.seconds,
          unit: '/s',
        },
        ratio('against drain', million.count / cost.seconds, headline(base), { atLeast: 0.8 }),
        { name: 'lag against what is undelivered', value: lagError, unit: '×', target: { atLeast: 1 } },
        never('lost or repeated', million.count - million.delivered + million.repeats),
        lost,
      ],
      cost,
    };
  },
};

export const floodAtStart: Scenario = {
  name: 'flood-start',
  load: "a million of one tenant's records are there at a start; another writes 50 a second from then on, for a minute",
  async run(context) {
    const { service, size } = context;
    await service.stop();
    const [million, others] = [await floodOf(context), await othersOf(context)];
    await service.producer.writeAll(million);
    await service.flushToDisk();
    const work = service.start().then(() => service.meter(() => sleep(size(60_000, 5000))));
    const lost = await beside(context, others, work);
    const longest = Math.max(...others.latencies);
    return {
      figures: [
        { name: "the other tenant's longest wait", value: longest, unit: 'ms', target: { atMost: 20_000 } },
        never('repeated', million.repeats),
        lost,
      ],
      cost: { ...(await work), callbacks: million.delivered },
    };
  },
};

export const floodInTiers: Scenario = {
  name: 'flood-tiers',
  load: "a million of one tenant's callbacks fall due at one moment, beside another's 50 retries a second; then a restart",
  async run(context) {
    const { service, size } = context;
    await warmUp(context);
    const dueAt = Date.now() + size(400_000, 30_000);
    const million = await floodOf(context, { deliverAt: new Date(dueAt).toISOString() });
    const failingOnce = {
      fields: { ladder: [`${STEP_MS}ms`] },
      answer: (attempt: number) => (attempt > 1 ? 200 : 500),
    };
    const latenessOf = ({ retries }: Flow): number[] => retries.map(({ afterMs }) => afterMs - STEP_MS);
    await service.producer.writeAll(million);
    await waitFor(
      async () => (await service.mongo.db.collection('states').estimatedDocumentCount()) > million.count,
      dueAt - Date.now(),
      1000,
    );
    if (Date.now() > dueAt - size(60_000, 5000))
      throw new Error('The machine was too slow to schedule the million in time.');

    // The million move down the tiers in the last minute, and that must hold nobody up either.
    await sleep(dueAt - size(60_000, 5000) - Date.now());
    const others = await othersOf(context, failingOnce);
    const work = service.meter(() => sleep(dueAt + size(60_000, 3000) - Date.now()));
    const lost = await beside(context, others, work);

    const waiting = await service.flow({ count: 200, ...failingOnce });
    await service.producer.writeAll(waiting);
    await waitFor(() => waiting.arrivals.length === waiting.count, STALLED_AFTER_MS);
    await service.stop();
    await sleep(STEP_MS);
    const startedAt = Date.now();
    await service.start();
    await waiting.untilDelivered();
    return {
      figures: [
        p99("the other tenant's lateness", latenessOf(others), 1000),
        {
          name: 'its retries after a start, all within',
          value: Date.now() - startedAt,
          unit: 'ms',
          target: { atMost: 20_000 },
        },
        { name: 'of the million, still to go by then', value: million.count - million.delivered },
        never('early', million.arrivals.filter((at) => at < dueAt).length),
        never('repeated', million.repeats),
        lost,
      ],
      cost: { ...(await work), callbacks: million.delivered },
    };
  },
};
