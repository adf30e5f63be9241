import { type Figure, lostOrRepeated, never, ratio, type Result } from '../result.js';
import type { FlowOptions } from '../rig/flow.js';
import type { Route } from '../rig/producer.js';
import { type Context, headline, type Scenario, warmUp } from '../scenario.js';

const KIB = 1024;

interface Backlog extends FlowOptions {
  receivers?: number;
  /** Measures only this many, and leaves the rest. */
  measured?: number;
  route?: Route;
}

/** The rate from 20 % to 90 % of a backlog, which leaves out the ramp and the tail. */
export async function drainBacklog({ service }: Context, backlog: Backlog): Promise<Result> {
  const { producer } = service;
  const { count, measured = count } = backlog;
  const flow = await service.flow(backlog);
  const outcomes = await producer.written('outcome');
  await producer.writeBacklog(flow, backlog.route);

  const ramp = await service.meter(() => flow.untilDelivered(0.2 * measured));
  const before = flow.delivered;
  const usage = await service.meter(() => flow.untilDelivered(0.9 * measured));
  const callbacks = flow.delivered - before;
  const figures: Figure[] = [{ name: 'throughput', value: callbacks / usage.seconds, unit: '/s' }];

  if (measured < count) figures.push(never('repeated', flow.repeats));
  else {
    await flow.untilDelivered();
    const unpublished = await producer.countMissing('outcome', outcomes + count);
    figures.push(lostOrRepeated(flow), never('without an outcome', unpublished));
  }
  const rateWithRamp = (before + callbacks) / (ramp.seconds + usage.seconds);
  return { figures, rateWithRamp, cost: { ...usage, peakMb: Math.max(ramp.peakMb, usage.peakMb), callbacks } };
}

function backlogScenario(
  name: string,
  load: string,
  backlog: (context: Context) => Backlog,
  against?: Scenario,
  target?: Figure['target'],
): Scenario {
  async function run(context: Context): Promise<Result> {
    await warmUp(context);
    const result = await drainBacklog(context, backlog(context));
    if (against) {
      const { base } = context;
      result.figures.splice(
        1,
        0,
        ratio(`against ${against.name}`, headline(result), headline(base), target),
        ratio(`memory against ${against.name}`, result.cost!.peakMb, base.cost!.peakMb),
      );
    }
    return result;
  }
  return { name, load, against, run };
}

export const drainSize = ({ size }: Context): number => size(40_000, 3000);

export const drain = backlogScenario(
  'drain',
  'a backlog of 40,000; one receiver, which answers at once',
  (context) => ({
    count: drainSize(context),
  }),
);

export const REALISTIC_RECEIVERS = { receivers: 50, answerAfterMs: 100 };

export const realistic = backlogScenario(
  'realistic',
  'a backlog of 30,000; 50 receivers, which answer in 100 ms',
  ({ size }) => ({ count: size(30_000, 3000), ...REALISTIC_RECEIVERS }),
);

export const body = backlogScenario(
  'body',
  'as drain, with 15,000 bodies of 10 KiB',
  ({ size }) => ({ count: size(15_000, 2000), bodyBytes: 10 * KIB }),
  drain,
);

export const backlog = backlogScenario(
  'backlog',
  'as drain, measured on the first tenth of a backlog of 400,000',
  (context) => ({ count: 10 * drainSize(context), measured: drainSize(context) }),
  drain,
);

export const receivers = backlogScenario(
  'receivers',
  'as realistic, with 500 receivers',
  ({ size }) => ({ count: size(30_000, 3000), receivers: 500, answerAfterMs: 100 }),
  realistic,
);

export const keys = backlogScenario(
  'keys',
  'as drain, with 1,000 orderingKeys',
  (context) => ({ count: drainSize(context), fields: (index) => ({ orderingKey: `account-${index % 1000}` }) }),
  drain,
  { atLeast: 0.4 },
);

export const large: Scenario = {
  name: 'large',
  load: 'a backlog of 1,000 records of 1 MiB; one receiver, which answers in 100 ms',
  async run(context) {
    const bodyBytes = KIB * KIB - KIB;
    const result = await drainBacklog(context, { count: context.size(1000, 60), bodyBytes, answerAfterMs: 100 });
    result.figures.splice(1, 0, { name: 'peak memory', value: result.cost!.peakMb, unit: 'MB' });
    return result;
  },
};
