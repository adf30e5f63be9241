import { DAY, MINUTE } from '../../src/domain/text/duration.js';
import { statesOf } from '../../src/mongo/callbacks/documents.js';
import type { Mongo } from '../../src/mongo/mongo.js';
import { breaksPromise, never, ratio, type Result } from '../result.js';
import { copier, endedAt } from '../rig/copies.js';
import { type Context, headline, type Scenario } from '../scenario.js';
import { drainBacklog, drainSize } from './throughput.js';

const SWEPT_A_SECOND = 500;
const GAP_MS = 1000 / SWEPT_A_SECOND;

async function oldestEnd(mongo: Mongo): Promise<number> {
  const oldest = await statesOf(mongo).findOne({ retainedFrom: { $exists: true } }, { sort: { retainedFrom: 1 } });
  return oldest!.retainedFrom!.getTime();
}

/** Starts an instance, times one backlog on it, and stops it, so that it takes nothing from the next. */
async function drainOnce(context: Context, env?: NodeJS.ProcessEnv): Promise<Result> {
  const { service, size } = context;
  await service.start(env);
  await drainBacklog(context, { count: size(15_000, 500) });
  await service.flushToDisk();
  const result = await drainBacklog(context, { count: drainSize(context) });
  await service.stop();
  return result;
}

async function drainEmpty(context: Context): Promise<Result> {
  const service = context.service.another();
  try {
    await service.producer.connect();
    return await drainOnce({ ...context, service });
  } finally {
    await service.close();
  }
}

async function drainSweeping(context: Context): Promise<Result & { sweptPerSecond: number }> {
  const { mongo } = context.service;
  const [startedAt, oldest] = [Date.now(), await oldestEnd(mongo)];
  // The sweep starts a minute after retention ends, so this makes the oldest due now.
  const retention = `${Math.round((startedAt - oldest - MINUTE) / 1000)}s`;
  const result = await drainOnce(context, { CALLBACKD_RETENTION: retention });
  const swept = ((await oldestEnd(mongo)) - oldest) / GAP_MS;
  return { ...result, sweptPerSecond: (1000 * swept) / (Date.now() - startedAt) };
}

export const ended: Scenario = {
  name: 'ended',
  load: 'as drain, with a million ended callbacks stored and the sweep deleting 500 a second; in turns with none',
  async run(context) {
    const { service, size } = context;
    const storeCopies = await copier(service);
    const since = Date.now() - 30 * DAY;
    await storeCopies(
      size(1_000_000, 50_000),
      endedAt((index) => since + index * GAP_MS),
    );

    // In pairs, as a machine's speed drifts by more than the difference that is looked for.
    const pairs = [];
    while (pairs.length < size(5, 1)) {
      const [empty, full] = [await drainEmpty(context), await drainSweeping(context)];
      pairs.push({ empty, full, share: headline(full) / headline(empty) });
    }
    pairs.sort((a, b) => a.share - b.share);
    const { empty, full } = pairs[Math.floor(pairs.length / 2)]!;
    const broken = pairs.flatMap((pair) => [...pair.empty.figures, ...pair.full.figures]).filter(breaksPromise);
    return {
      figures: [
        full.figures[0]!,
        ratio('against none, the median pair', headline(full), headline(empty), { atLeast: 0.8 }),
        ratio('the worst pair', pairs[0]!.share, 1),
        ratio('the best pair', pairs.at(-1)!.share, 1),
        { name: 'swept meanwhile', value: full.sweptPerSecond, unit: '/s', target: { atLeast: 0.9 * SWEPT_A_SECOND } },
        never(
          'lost, repeated or without an outcome',
          broken.reduce((sum, { value }) => sum + value, 0),
        ),
      ],
      cost: full.cost,
    };
  },
};
