import { DAY, MINUTE } from '../../src/callback/duration.js';
import { keyOf } from '../../src/callback/ids.js';
import { requestsOf, statesOf } from '../../src/store/documents.js';
import type { Mongo } from '../../src/store/mongo.js';
import { newStateId } from '../../src/store/state-id.js';
import { ratio } from '../result.js';
import { headline, type Scenario, warmUp } from '../scenario.js';
import { drain, drainBacklog, drainSize } from './throughput.js';

const SWEPT_A_SECOND = 500;
const GAP_MS = 1000 / SWEPT_A_SECOND;
const BATCH = 2000;

/** Stores copies of a callback that the service delivered, as if they had ended at an even pace from `since` on. */
async function storeEnded(mongo: Mongo, count: number, since: number): Promise<void> {
  const state = (await statesOf(mongo).findOne({ status: 'delivered' }))!;
  const request = (await requestsOf(mongo).findOne({ _id: state.key }))!;
  const accepted = request.accepted!;

  let writing: Promise<unknown> | undefined;
  for (let from = 0; from < count; from += BATCH) {
    const copies = Array.from({ length: Math.min(BATCH, count - from) }, (_, at) => {
      const names = { id: `old-${from + at}`, reference: `order-old-${from + at}` };
      const finishedAt = since + (from + at) * GAP_MS;
      const [key, stateId] = [keyOf(accepted.request.tenant, names.id), newStateId(finishedAt)];
      const times = { retainedFrom: new Date(finishedAt), state: { ...state.state, finishedAt } };
      return {
        request: {
          ...request,
          _id: key,
          stateId,
          accepted: { ...accepted, request: { ...accepted.request, ...names } },
        },
        state: { ...state, _id: stateId, key, ...names, ...times },
      };
    });
    await writing;
    writing = Promise.all([
      requestsOf(mongo).insertMany(copies.map((copy) => copy.request)),
      statesOf(mongo).insertMany(copies.map((copy) => copy.state)),
    ]);
  }
  await writing;
  // Or MongoDB would still be writing these out while the drain is timed.
  await mongo.db.admin().command({ fsync: 1 });
}

async function oldestEnd(mongo: Mongo): Promise<number> {
  const oldest = await statesOf(mongo).findOne({ retainedFrom: { $exists: true } }, { sort: { retainedFrom: 1 } });
  return oldest!.retainedFrom!.getTime();
}

export const ended: Scenario = {
  name: 'ended',
  load: 'as drain, with a million ended callbacks stored and the sweep deleting 500 a second',
  against: drain,
  async run(context) {
    const { service, size, base } = context;
    const original = await service.flow({ count: 1 });
    await service.producer.pour(original);
    await service.producer.unwritten('outcome', 1);
    await service.stop();

    const since = Date.now() - 30 * DAY;
    await storeEnded(service.mongo, size(1_000_000, 50_000), since);
    // The sweep starts a minute after retention ends, so this makes the oldest due now.
    await service.start({ CALLBACKD_RETENTION: `${Math.round((Date.now() - since - MINUTE) / 1000)}s` });
    await warmUp(context);

    const [startedAt, oldest] = [Date.now(), await oldestEnd(service.mongo)];
    const result = await drainBacklog(context, { count: drainSize(context) });
    const swept = ((await oldestEnd(service.mongo)) - oldest) / GAP_MS;
    result.figures.splice(1, 0, ratio('against drain', headline(result), headline(base), { atLeast: 0.8 }), {
      name: 'swept meanwhile',
      value: (1000 * swept) / (Date.now() - startedAt),
      unit: '/s',
    });
    return result;
  },
};
