import type { LaneHolder } from '../../domain/ports.js';
import { statesOf } from '../callbacks/documents.js';
import { MongoLanes } from '../collections/lanes.js';
import type { Mongo } from '../mongo.js';
import { dropIndex, migrationsOf } from './format-1.js';

const DONE = { _id: 'lane queues' };
const PAGE_SIZE = 1000;
const FORMAT_1_INDEX = 'lane_1_offset_1';

/**
 * Format 1 kept a lane's queue as an index on `states`. This copies it to `laneQueues`, which must be complete before a
 * worker reads a record. Several workers may run it at once: an entry for a callback that has ended does no harm.
 */
export async function queueFormat1Lanes(mongo: Mongo): Promise<void> {
  if (await migrationsOf(mongo).findOne(DONE)) return;
  const entry = { _id: 0, lane: 1, offset: 1, key: 1, stateId: { $toString: '$_id' }, round: '$state.round' };
  const cursor = statesOf(mongo).aggregate<LaneHolder & { lane: string; offset: number }>(
    [{ $match: { lane: { $gte: '' } } }, { $project: entry }],
    {
      batchSize: PAGE_SIZE,
    },
  );
  const lanes = new MongoLanes(mongo);
  while (await cursor.hasNext()) {
    const page = cursor.readBufferedDocuments();
    await Promise.all(page.map(({ lane, offset, ...waiter }) => lanes.enqueue(lane, offset, waiter)));
  }
  await migrationsOf(mongo).updateOne(DONE, { $currentDate: { doneAt: true } }, { upsert: true });
  await dropIndex(mongo, FORMAT_1_INDEX);
}
