import type { AnyBulkWriteOperation, Collection } from 'mongodb';
import { type Rejection, rejectionOf } from '../../domain/callback/input.js';
import { rejectionEventId } from '../../domain/callback/outcome.js';
import type { Rejections } from '../../domain/ports.js';
import type { RecordPosition } from '../../domain/callback/record.js';
import { batched, BATCH_INTERVAL_MS } from '../../runtime/batcher.js';
import { FORMAT } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';

const BY_POSITION = { topic: 1, partition: 1, offset: 1 } as const;

/** What the API shows of a rejection. The record itself is on the topic `rejected`. */
export interface RejectionDocument extends Rejection, RecordPosition {
  /** The outcome's `eventId`. */
  _id: string;
  format: number;
  rejectedAt: Date;
  /** When the TTL index deletes it. */
  keptUntil: Date;
}

export const rejectionsOf = (mongo: Mongo): Collection<RejectionDocument> => mongo.db.collection('rejections');

export class RejectionStore implements Rejections {
  constructor(
    private readonly mongo: Mongo,
    private readonly retentionMs: number,
  ) {}

  async prepare(): Promise<void> {
    await rejectionsOf(this.mongo).createIndexes([
      { key: { rejectedAt: 1, _id: 1 } },
      { key: BY_POSITION },
      { key: { keptUntil: 1 }, expireAfterSeconds: 0 },
    ]);
  }

  add(eventId: string, rejection: Rejection, position: RecordPosition): Promise<void> {
    const { source, topic, partition, offset, timestamp } = position;
    const times = { rejectedAt: new Date(), keptUntil: new Date(Date.now() + this.retentionMs) };
    const $setOnInsert = { format: FORMAT, ...rejection, source, topic, partition, offset, timestamp, ...times };
    return this.write({ updateOne: { filter: { _id: eventId }, update: { $setOnInsert }, upsert: true } });
  }

  readonly of = batched(async (positions: RecordPosition[]) => {
    const partitions = new Map<string, { topic: string; partition: number; offset: { $in: number[] } }>();
    for (const { topic, partition, offset } of positions) {
      const name = `${topic}:${partition}`;
      if (!partitions.get(name)?.offset.$in.push(offset))
        partitions.set(name, { topic, partition, offset: { $in: [offset] } });
    }
    const found = await this.mongo.retrying(() =>
      rejectionsOf(this.mongo)
        .find({ $or: [...partitions.values()] })
        .toArray(),
    );
    // The event id tells this record from one at the same offset of a topic that was deleted and created again.
    return positions.map((position) =>
      found
        .filter((it) => it.offset === position.offset && it._id === rejectionEventId(it, position))
        .map((it) => rejectionOf(it, it.reason, it.message)),
    );
  }, BATCH_INTERVAL_MS.urgent);

  async lastOffset(topic: string, partition: number): Promise<number> {
    const options = { sort: { offset: -1 }, projection: { offset: 1 } } as const;
    const last = await this.mongo.retrying(() => rejectionsOf(this.mongo).findOne({ topic, partition }, options));
    return last?.offset ?? -1;
  }

  private readonly write = batched(async (operations: AnyBulkWriteOperation<RejectionDocument>[]) => {
    await this.mongo.retrying(() => rejectionsOf(this.mongo).bulkWrite(operations, { ordered: false }));
  });
}
