import type { Result } from './result.js';
import type { Deployment } from './rig/deployment.js';

export interface Context {
  /** With one instance, ready and cold. */
  service: Deployment;
  /** Picks a size for the full run, or for `--quick`. */
  size: (full: number, quick: number) => number;
  /** The results of the scenario's `against`. */
  base: Result;
}

export interface Scenario {
  name: string;
  /** The load, at its full size. */
  load: string;
  /** The scenario that it is compared with, which then runs first. */
  against?: Scenario;
  run(context: Context): Promise<Result>;
}

/** A scenario's first figure is the one that others compare with. */
export function headline({ figures }: Result): number {
  return figures[0]?.value ?? NaN;
}

const warm = new WeakSet<Deployment>();

/** Lets Node and Kafka's JVM compile the hot path, for large batches and for small ones. Once for each deployment. */
export async function warmUp({ service, size }: Context): Promise<void> {
  if (warm.has(service)) return;
  warm.add(service);
  const flow = await service.flow({ count: size(15_000, 500) });
  const outcomes = await service.producer.written('outcome');
  await service.producer.writeAll(flow);
  await flow.untilDelivered();
  await service.producer.countMissing('outcome', outcomes + flow.count);

  const trickle = await service.flow({ count: size(5000, 200) });
  await service.producer.writeAtRate(trickle, 500);
  await service.producer.countMissing('outcome', outcomes + flow.count + trickle.count);
}
