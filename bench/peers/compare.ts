import { printNote } from '../../src/cli/output/terminal.js';
import { summaryOf } from '../report.js';
import type { Result } from '../result.js';
import type { Deployment } from '../rig/deployment.js';
import { type Context, warmUp } from '../scenario.js';
import { drainBacklog, REALISTIC_RECEIVERS } from '../scenarios/throughput.js';
import { latency, neighbour, retry } from '../scenarios/timing.js';
import type { Sender } from './senders.js';

/** The Java senders need this long to compile their hot paths. */
const WARM_UP_SECONDS = 30;
const QUICK_SHARE = 0.1;

/** `neighbour` is last, because its retries outlast it. */
export const COMPARED = ['drain', 'realistic', 'latency', 'retry', 'neighbour'] as const;
export type Compared = (typeof COMPARED)[number];

/** One sender's results in one round. */
export type Run = Partial<Record<Compared, Result>>;

export interface Comparison {
  senders: Sender[];
  scenarios: Compared[];
  rounds: number;
  size: Context['size'];
}

/**
 * Runs the senders one after another on the same servers, each on new topics and an empty database. They take turns in
 * every round, so that a change in the machine's speed affects them alike.
 */
export async function compare(comparison: Comparison, deploy: () => Deployment): Promise<Map<string, Run[]>> {
  const { senders, rounds } = comparison;
  const peers = await Promise.all(senders.map(async ({ prepare }) => prepare?.()));
  const runs = new Map(senders.map(({ name }): [string, Run[]] => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [index, sender] of senders.entries()) {
      const [service, peer] = [deploy(), peers[index]];
      try {
        await service.producer.connect();
        await (peer ? service.startPeer(peer) : service.start());
        runs.get(sender.name)!.push(await measure(sender, service, comparison));
      } finally {
        await service.close();
      }
    }
  }
  return runs;
}

async function measure(sender: Sender, service: Deployment, { scenarios, size }: Comparison): Promise<Run> {
  const context: Context = { service, size, base: { figures: [] } };
  const sized = (full: number): number => size(full, QUICK_SHARE * full);
  const measures: Record<Compared, () => Promise<Result>> = {
    drain: () => drainBacklog(context, { count: sized(sender.backlogs.drain) }),
    realistic: () => drainBacklog(context, { count: sized(sender.backlogs.realistic), ...REALISTIC_RECEIVERS }),
    latency: () => latency.run(context),
    retry: () => retry.run(context),
    neighbour: () => neighbour.run(context),
  };

  const warmAt = Date.now() + 1000 * size(WARM_UP_SECONDS, 0);
  await warmUp(context);
  while (Date.now() < warmAt) await measures.drain();

  const run: Run = {};
  for (const name of scenarios) {
    if (!sender.retries && !(name in sender.backlogs)) continue;
    await service.flushToDisk();
    const result = (run[name] = await measures[name]());
    printNote(`${sender.name}, ${name}: ${summaryOf(result)}`);
  }
  return run;
}
