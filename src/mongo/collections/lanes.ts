import type { AnyBulkWriteOperation, BulkWriteOptions, Collection, Filter } from 'mongodb';
import type { LaneHolder, LaneStore } from '../../domain/ports.js';
import { type Batched, batched } from '../../runtime/batcher.js';
import { FORMAT } from '../callbacks/documents.js';
import { insertNew } from '../driver/insert-new.js';
import type { Mongo } from '../mongo.js';

const NAMES_PAGE = 1000;

interface LaneDocument {
  _id: string;
  format: number;
  holder: LaneHolder;
}

/** One round of a callback that has had to wait in a lane. */
interface QueuedDocument extends LaneHolder {
  _id: string;
  format: number;
  lane: string;
  offset: number;
}

export const lanesOf = (mongo: Mongo): Collection<LaneDocument> => mongo.db.collection('lanes');

/**
 * The queues have a collection of their own, since an index on `states` would have to be asked on every shard. It is
 * not sharded: there, the groupings below could return documents that a chunk migration has left behind.
 */
const laneQueuesOf = (mongo: Mongo): Collection<QueuedDocument> => mongo.db.collection('laneQueues');

const idOf = ({ stateId, round }: LaneHolder): string => `${stateId}:${round}`;

function heldBy(lane: string, { key, stateId, round }: LaneHolder): Filter<LaneDocument> {
  return { _id: lane, 'holder.key': key, 'holder.stateId': stateId, 'holder.round': round };
}

export class MongoLanes implements LaneStore {
  private readonly lanes: Collection<LaneDocument>;
  private readonly queues: Collection<QueuedDocument>;

  constructor(private readonly mongo: Mongo) {
    this.lanes = lanesOf(mongo);
    this.queues = laneQueuesOf(mongo);
  }

  async prepare(): Promise<void> {
    await this.queues.createIndex({ lane: 1, offset: 1 });
  }

  readonly holder = batched(async (names: string[]) => {
    const found = await this.mongo.retrying(() => this.lanes.find({ _id: { $in: names } }).toArray());
    const holders = new Map(found.map(({ _id, holder }) => [_id, holder]));
    return names.map((name) => holders.get(name));
  });

  readonly first = batched(async (names: string[]) =>
    (await this.ends(names, 1)).map((end) => end && { key: end.key, stateId: end.stateId, round: end.round }),
  );

  readonly lastOffset = batched(async (names: string[]) =>
    (await this.ends(names, -1)).map((end) => end?.offset ?? -1),
  );

  async enqueue(lane: string, offset: number, waiter: LaneHolder): Promise<void> {
    await this.insertQueued({ _id: idOf(waiter), format: FORMAT, lane, offset, ...waiter });
  }

  readonly dequeue = batched(async (waiters: LaneHolder[]) => {
    await this.mongo.retrying(() => this.queues.deleteMany({ _id: { $in: waiters.map(idOf) } }));
  });

  create(lane: string, holder: LaneHolder): Promise<boolean> {
    return this.insertLane({ _id: lane, format: FORMAT, holder });
  }

  swap(lane: string, from: LaneHolder, to: LaneHolder | undefined): Promise<void> {
    const filter = heldBy(lane, from);
    return this.change(to ? { updateOne: { filter, update: { $set: { holder: to } } } } : { deleteOne: { filter } });
  }

  vacate(lane: string, from: LaneHolder): Promise<void> {
    return this.changeUnreplicated({ deleteOne: { filter: heldBy(lane, from) } });
  }

  async names(after: string | undefined): Promise<string[]> {
    const pipeline = [
      { $match: { lane: { $gt: after ?? '' } } },
      { $sort: { lane: 1 } },
      { $limit: NAMES_PAGE },
      { $project: { _id: 0, lane: 1 } },
    ];
    const found = await this.mongo.retrying(() => this.queues.aggregate<{ lane: string }>(pipeline).toArray());
    return [...new Set(found.map(({ lane }) => lane))];
  }

  /** The first or the last in each lane's queue. MongoDB answers this with one index seek for each lane. */
  private async ends(names: string[], direction: 1 | -1): Promise<(QueuedDocument | undefined)[]> {
    const pipeline = [
      { $match: { lane: { $in: names } } },
      { $sort: { lane: direction, offset: direction } },
      { $group: { _id: '$lane', end: { $first: '$$ROOT' } } },
    ];
    const found = await this.mongo.retrying(() =>
      this.queues.aggregate<{ _id: string; end: QueuedDocument }>(pipeline, { batchSize: names.length + 1 }).toArray(),
    );
    const ends = new Map(found.map(({ _id, end }) => [_id, end]));
    return names.map((name) => ends.get(name));
  }

  /** After a lost reply it can report an insert of its own as failed. The callback is then parked, which is safe. */
  private readonly insertLane = batched((documents: LaneDocument[]) =>
    this.mongo.retrying(() => insertNew(this.lanes, documents)),
  );

  private readonly insertQueued = batched((documents: QueuedDocument[]) =>
    this.mongo.retrying(() => insertNew(this.queues, documents)),
  );

  private readonly change = this.changeBatches({});
  private readonly changeUnreplicated = this.changeBatches({ writeConcern: { w: 1 } });

  private changeBatches(options: BulkWriteOptions): Batched<AnyBulkWriteOperation<LaneDocument>, void> {
    return batched(async (operations) => {
      await this.mongo.retrying(() => this.lanes.bulkWrite(operations, { ordered: false, ...options }));
    });
  }
}
