import { expectGuarantees } from '../support/guarantees/judge.js';
import { type Mutation, World } from './world.js';

/** Runs one seed to its end and judges it. */
export async function simulate(seed: number, mutation?: Mutation) {
  const world = await new World(seed, mutation).run();
  try {
    if (world.errors.length > 0) throw world.errors[0];
    const counts = expectGuarantees(world.history);
    if (world.store.open.size > 0) throw new Error(`${world.store.open.size} callbacks never ended`);
    if (world.backlogs.backlogs.size > 0) throw new Error(`${world.backlogs.backlogs.size} backlogs were never closed`);
    for (const { engine, process } of world.group.running) {
      const waiting = Object.values(engine['workloads']).reduce((sum, work) => sum + Math.abs(work.waiting), 0);
      if (waiting !== 0)
        throw new Error(`${process.name} has finished, yet counts ${waiting} as waiting for a receiver`);
    }
    return { world, ...counts };
  } catch (cause) {
    const faults = [...new Set(world.faults.injected)].join(', ') || 'no fault';
    const replay = `Replay it: npm run simulate -- --seed ${seed}`;
    throw new Error(`Seed ${seed} (${faults}): ${(cause as Error).message}\n${replay}`, { cause });
  }
}
