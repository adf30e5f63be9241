import type { AnyBulkWriteOperation, Collection } from 'mongodb';
import type { LaneHolder, LaneStore } from '../../domain/ports.js';
import { batched } from '../../runtime/batcher.js';
import { FORMAT, type StateDocument, statesOf } from '../callbacks/documents.js';
import { insertNew } from '../driver/insert-new.js';
import type { Mongo } from '../mongo.js';

interface LaneDocument {
  _id: string;
  format: number;
  holder: LaneHolder;
}

export class MongoLanes implements LaneStore {
  private readonly lanes: Collection<LaneDocument>;

  constructor(private readonly mongo: Mongo) {
    this.lanes = mongo.db.collection('lanes');
  }

  readonly holder = batched(async (names: string[]) => {
    const found = await this.mongo.retrying(() => this.lanes.find({ _id: { $in: names } }).toArray());
    const holders = new Map(found.map(({ _id, holder }) => [_id, holder]));
    return names.map((name) => holders.get(name));
  });

  readonly first = batched(async (names: string[]) => {
    const found = await this.mongo.retrying(() =>
      statesOf(this.mongo)
        .aggregate<{ _id: string; stateId: StateDocument['_id']; key: string; round: number }>([
          { $match: { lane: { $in: names } } },
          { $sort: { lane: 1, offset: 1 } },
          {
            $group: {
              _id: '$lane',
              stateId: { $first: '$_id' },
              key: { $first: '$key' },
              round: { $first: '$state.round' },
            },
          },
        ])
        .toArray(),
    );
    const firsts = new Map(
      found.map(({ _id, key, stateId, round }) => [_id, { key, stateId: stateId.toHexString(), round }]),
    );
    return names.map((name) => firsts.get(name));
  });

  readonly lastOffset = batched(async (names: string[]) => {
    const found = await this.mongo.retrying(() =>
      statesOf(this.mongo)
        .aggregate<{ _id: string; offset: number }>([
          { $match: { lane: { $in: names } } },
          { $sort: { lane: -1, offset: -1 } },
          { $group: { _id: '$lane', offset: { $first: '$offset' } } },
        ])
        .toArray(),
    );
    const offsets = new Map(found.map(({ _id, offset }) => [_id, offset]));
    return names.map((name) => offsets.get(name) ?? -1);
  });

  create(lane: string, holder: LaneHolder): Promise<boolean> {
    return this.insert({ _id: lane, format: FORMAT, holder });
  }

  swap(lane: string, from: LaneHolder, to: LaneHolder | undefined): Promise<void> {
    const filter = { _id: lane, 'holder.key': from.key, 'holder.stateId': from.stateId, 'holder.round': from.round };
    return this.change(to ? { updateOne: { filter, update: { $set: { holder: to } } } } : { deleteOne: { filter } });
  }

  /** After a lost reply it can report an insert of its own as failed. The callback is then parked, which is safe. */
  private readonly insert = batched((documents: LaneDocument[]) =>
    this.mongo.retrying(() => insertNew(this.lanes, documents)),
  );

  private readonly change = batched(async (operations: AnyBulkWriteOperation<LaneDocument>[]) => {
    await this.mongo.retrying(() => this.lanes.bulkWrite(operations, { ordered: false }));
  });
}
