import { lostOrRepeated, ratio, type Result } from '../result.js';
import { STALLED_AFTER_MS, waitFor } from '../rig/wait.js';
import { type Context, headline, type Scenario, warmUp } from '../scenario.js';
import { drain, drainSize } from './throughput.js';

/** More than it takes to store a callback and give it its ticket. */
const MS_TO_SCHEDULE_EACH = 0.5;

/** A scheduled callback takes the same steps as a retry: its ticket is read, and it is loaded, claimed and saved. */
async function fallDueTogether({ service }: Context, count: number): Promise<Result> {
  const waitMs = 3000 + count * MS_TO_SCHEDULE_EACH;
  const flow = await service.flow({ count, fields: { deliverAt: new Date(Date.now() + waitMs).toISOString() } });
  await service.producer.writeAll(flow);
  await waitFor(() => flow.delivered > 0, waitMs + STALLED_AFTER_MS);

  await flow.untilDelivered(0.2 * count);
  const before = flow.delivered;
  const usage = await service.meter(() => flow.untilDelivered(0.9 * count));
  const callbacks = flow.delivered - before;
  await flow.untilDelivered();
  const throughput = { name: 'throughput', value: callbacks / usage.seconds, unit: '/s' } as const;
  return { figures: [throughput, lostOrRepeated(flow)], cost: { ...usage, callbacks } };
}

export const retries: Scenario = {
  name: 'retries',
  load: 'as drain, but the 40,000 wait on the tiers and fall due together',
  against: drain,
  async run(context) {
    await warmUp(context);
    await fallDueTogether(context, drainSize(context) / 4);
    const result = await fallDueTogether(context, drainSize(context));
    result.figures.splice(1, 0, ratio('against drain', headline(result), headline(context.base), { atLeast: 0.6 }));
    return result;
  },
};
