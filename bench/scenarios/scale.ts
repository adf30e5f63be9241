import { ratio, type Result } from '../result.js';
import type { Deployment } from '../rig/deployment.js';
import { sum } from '../rig/meter.js';
import { type Context, type Scenario, warmUp } from '../scenario.js';
import { drainBacklog, drainSize } from './throughput.js';

const INSTANCES = 4;
const PARTITIONS_EACH = 6;

interface Layout {
  /** Each has its own topics and database, on the same servers. */
  deployments: number;
  instancesEach: number;
}

interface Measured {
  /** One for each deployment. */
  results: Result[];
  cpuMsEach: Record<'service' | 'mongodb', number>;
  /** The documents in each of the service's inserts, on average. */
  batchSize: number;
  /** The attempts that each instance made. */
  attempts: number[];
}

async function inserts({ mongo }: Deployment): Promise<{ calls: number; documents: number }> {
  const { metrics } = (await mongo.db.admin().command({ serverStatus: 1 })) as {
    metrics: { commands: { insert: { total: number } }; document: { inserted: number } };
  };
  return { calls: metrics.commands.insert.total, documents: metrics.document.inserted };
}

function cpuMsEachOf(results: Result[]): Measured['cpuMsEach'] {
  const costs = results.map(({ cost }) => cost!);
  const callbacks = sum(costs.map((cost) => cost.callbacks));
  return {
    service: sum(costs.map(({ cpuMs }) => cpuMs.service)) / callbacks,
    // The deployments drain at the same time, so each of them has metered the one MongoDB's work for all.
    mongodb: sum(costs.map(({ cpuMs }) => cpuMs.mongodb)) / costs.length / callbacks,
  };
}

/**
 * Each of four instances gets the backlog of `drain`, so that its batches are full. One instance gets as much as all
 * four, since MongoDB's cost grows with what it has stored.
 */
async function drainWith({ deployments, instancesEach }: Layout, outer: Context): Promise<Measured> {
  const contexts = Array.from({ length: deployments }, () => ({ ...outer, service: outer.service.another() }));
  const inEach = <T>(work: (context: Context) => Promise<T>): Promise<T[]> => Promise.all(contexts.map(work));
  const attemptsOfEach = async (): Promise<number[]> =>
    (await inEach(({ service }) => service.attemptsOfEach())).flat();
  try {
    for (const context of contexts) {
      await context.service.producer.connect();
      for (let left = instancesEach; left > 0; left--) {
        await context.service.start({ CALLBACKD_PARTITIONS: String(PARTITIONS_EACH * instancesEach) });
      }
    }
    await inEach(warmUp);
    const count = (INSTANCES * drainSize(outer)) / deployments;
    await inEach((context) => drainBacklog(context, { count: count / 2 }));
    await outer.service.flushToDisk();

    const [insertsBefore, attemptsBefore] = [await inserts(outer.service), await attemptsOfEach()];
    const results = await inEach((context) => drainBacklog(context, { count }));
    const [insertsAfter, attemptsAfter] = [await inserts(outer.service), await attemptsOfEach()];
    return {
      results,
      cpuMsEach: cpuMsEachOf(results),
      batchSize: (insertsAfter.documents - insertsBefore.documents) / (insertsAfter.calls - insertsBefore.calls),
      attempts: attemptsAfter.map((after, index) => after - attemptsBefore[index]!),
    };
  } finally {
    await inEach(({ service }) => service.close());
  }
}

export const scale: Scenario = {
  name: 'scale',
  load: 'as drain, with four instances, 24 partitions and four times the backlog; against one instance on 6, and four unrelated ones',
  async run(context) {
    await context.service.stop();
    const one = await drainWith({ deployments: 1, instancesEach: 1 }, context);
    const four = await drainWith({ deployments: 1, instancesEach: INSTANCES }, context);
    // They crowd the machine as much as the four do, but share no work. That tells the two costs apart.
    const unrelated = await drainWith({ deployments: INSTANCES, instancesEach: 1 }, context);

    const evenShare = sum(four.attempts) / INSTANCES;
    const { figures, cost } = four.results[0]!;
    return {
      figures: [
        ratio("callbackd's CPU for each callback", four.cpuMsEach.service, one.cpuMsEach.service, { atMost: 1.3 }),
        ratio("MongoDB's CPU for each callback", four.cpuMsEach.mongodb, one.cpuMsEach.mongodb, { atMost: 1.3 }),
        ratio('batch size', four.batchSize, one.batchSize),
        ratio("against four unrelated: callbackd's CPU", four.cpuMsEach.service, unrelated.cpuMsEach.service),
        ratio("against four unrelated: MongoDB's CPU", four.cpuMsEach.mongodb, unrelated.cpuMsEach.mongodb),
        ratio('against four unrelated: batch size', four.batchSize, unrelated.batchSize),
        ratio('the largest share of the work, against an even one', Math.max(...four.attempts), evenShare, {
          atMost: 1.1,
        }),
        ratio('the smallest', Math.min(...four.attempts), evenShare, { atLeast: 0.9 }),
        ...figures,
      ],
      cost,
    };
  },
};
