import { setTimeout as sleep } from 'node:timers/promises';
import { HOUR } from '../../src/domain/text/duration.js';
import { type Figure, lostOrRepeated, never, percentile, ratio } from '../result.js';
import type { Flow } from '../rig/flow.js';
import { waitFor, STALLED_AFTER_MS } from '../rig/wait.js';
import { type Context, type Scenario, warmUp } from '../scenario.js';
import { asFastAs, paced } from './timing.js';

export const CLOCK_AHEAD_MS = 4 * HOUR;

interface Level {
  waiting: Flow;
  fresh: Flow;
  unscheduled: number;
  memoryMb: number;
  p99: number;
}

/** Brings the callbacks that wait up to `total`, and then sees how fresh ones fare. */
async function fillTo(context: Context, total: number): Promise<Level> {
  const { service, size } = context;
  const { producer } = service;
  const waiting = await service.flow({ count: total - (await producer.written('retry.2h')), fields: { delay: '3h' } });
  await producer.writeAll(waiting);
  const unscheduled = await producer.countMissing('retry.2h', total);
  await service.flushToDisk();
  const fresh = await service.flow({ count: size(6000, 400) });
  await paced(context, fresh);
  return { waiting, fresh, unscheduled, memoryMb: service.residentMb, p99: percentile(fresh.latencies, 0.99) };
}

async function restart({ service }: Context): Promise<Figure> {
  await service.stop();
  const startedAt = performance.now();
  await service.start();
  return {
    name: 'restart, until ready',
    value: (performance.now() - startedAt) / 1000,
    unit: 's',
    target: { atMost: 10 },
  };
}

/** The service comes back with its clock past every ticket's time. */
async function allFallDue({ service, size }: Context, flows: Flow[]): Promise<Figure[]> {
  const early = flows.reduce((sum, { arrivals }) => sum + arrivals.length, 0);
  const delivered = (): number => flows.reduce((sum, flow) => sum + flow.delivered, 0);
  await service.stop();
  await service.start({
    NODE_OPTIONS: `--import=${import.meta.resolve('../rig/clock-ahead.js')}`,
    BENCH_CLOCK_AHEAD_MS: String(CLOCK_AHEAD_MS),
  });
  const ramp = await service.meter(() => waitFor(() => delivered() > 0, STALLED_AFTER_MS));
  const before = delivered();
  const { peakMb, seconds } = await service.meter(() => sleep(size(20_000, 4000)));
  return [
    { name: 'all due together: peak memory', value: Math.max(ramp.peakMb, peakMb), unit: 'MB' },
    { name: 'all due together: throughput', value: (delivered() - before) / seconds, unit: '/s' },
    never('early', early),
    never(
      'repeated',
      flows.reduce((sum, { repeats }) => sum + repeats, 0),
    ),
  ];
}

export const waiting: Scenario = {
  name: 'waiting',
  load: '20,000 and then a million callbacks wait for 3 h; a restart; then all fall due together',
  async run(context) {
    await warmUp(context);
    const few = await fillTo(context, context.size(20_000, 1000));
    const many = await fillTo(context, context.size(1_000_000, 20_000));
    return {
      figures: [
        { name: 'memory, few waiting', value: few.memoryMb, unit: 'MB' },
        { name: 'memory, many waiting', value: many.memoryMb, unit: 'MB' },
        ratio('many against few', many.memoryMb, few.memoryMb, { atMost: 1.25 }),
        { name: 'fresh latency, p99, few waiting', value: few.p99, unit: 'ms' },
        {
          name: 'fresh latency, p99, many waiting',
          value: many.p99,
          unit: 'ms',
          target: { atMost: asFastAs(few.p99) },
        },
        await restart(context),
        ...(await allFallDue(context, [few.waiting, many.waiting])),
        never('without a ticket', many.unscheduled),
        lostOrRepeated(few.fresh, many.fresh),
      ],
    };
  },
};
