import { ratio, type Result } from '../result.js';
import type { Deployment } from '../rig/deployment.js';
import { type Context, type Scenario, warmUp } from '../scenario.js';
import { drainBacklog, drainSize } from './throughput.js';

const INSTANCES = 4;
const PARTITIONS_EACH = 6;

interface Measured {
  result: Result;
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

/**
 * Each of four instances gets the backlog of `drain`, so that its batches are full. One instance gets as much as all
 * four, since MongoDB's cost grows with what it has stored.
 */
async function drainWith(instances: number, outer: Context): Promise<Measured> {
  const service = outer.service.another();
  const context = { ...outer, service };
  try {
    await service.producer.connect();
    for (let left = instances; left > 0; left--) {
      await service.start({ CALLBACKD_PARTITIONS: String(PARTITIONS_EACH * instances) });
    }
    await warmUp(context);
    const count = INSTANCES * drainSize(context);
    await drainBacklog(context, { count: count / 2 });
    await service.flushToDisk();

    const [insertsBefore, attemptsBefore] = [await inserts(service), await service.attemptsOfEach()];
    const result = await drainBacklog(context, { count });
    const [insertsAfter, attemptsAfter] = [await inserts(service), await service.attemptsOfEach()];
    return {
      result,
      batchSize: (insertsAfter.documents - insertsBefore.documents) / (insertsAfter.calls - insertsBefore.calls),
      attempts: attemptsAfter.map((after, index) => after - attemptsBefore[index]!),
    };
  } finally {
    await service.close();
  }
}

export const scale: Scenario = {
  name: 'scale',
  load: 'as drain, with four instances, 24 partitions and four times the backlog; against one instance on 6, with the same backlog',
  async run(context) {
    await context.service.stop();
    const [one, four] = [await drainWith(1, context), await drainWith(INSTANCES, context)];
    const cpu = ({ result: { cost } }: Measured, part: 'service' | 'mongodb'): number =>
      cost!.cpuMs[part] / cost!.callbacks;
    const evenShare = four.attempts.reduce((sum, count) => sum + count) / INSTANCES;
    return {
      figures: [
        ratio("callbackd's CPU for each callback", cpu(four, 'service'), cpu(one, 'service'), { atMost: 1.3 }),
        ratio("MongoDB's CPU for each callback", cpu(four, 'mongodb'), cpu(one, 'mongodb'), { atMost: 1.3 }),
        ratio('batch size', four.batchSize, one.batchSize),
        ratio('the largest share of the work, against an even one', Math.max(...four.attempts), evenShare, {
          atMost: 1.1,
        }),
        ratio('the smallest', Math.min(...four.attempts), evenShare, { atLeast: 0.9 }),
        ...four.result.figures,
      ],
      cost: four.result.cost,
    };
  },
};
