import type { AnyBulkWriteOperation, Collection } from 'mongodb';
import type { Rejection } from '../callback/input.js';
import type { Rejections } from '../callback/ports.js';
import type { Place } from '../callback/source.js';
import { batched } from '../runtime/batcher.js';
import { FORMAT } from './documents.js';
import type { Mongo } from './mongo.js';

/** What the API shows of a rejection. The record itself is on the topic `rejected`. */
export interface RejectionDocument extends Rejection, Place {
  /** The outcome's `eventId`. */
  _id: string;
  format: number;
  rejectedAt: Date;
  /** MongoDB deletes it then. */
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
      { key: { keptUntil: 1 }, expireAfterSeconds: 0 },
    ]);
  }

  add(eventId: string, rejection: Rejection, { topic, partition, offset, timestamp }: Place): Promise<void> {
    const times = { rejectedAt: new Date(), keptUntil: new Date(Date.now() + this.retentionMs) };
    const $setOnInsert = { format: FORMAT, ...rejection, topic, partition, offset, timestamp, ...times };
    return this.write({ updateOne: { filter: { _id: eventId }, update: { $setOnInsert }, upsert: true } });
  }

  private readonly write = batched(async (operations: AnyBulkWriteOperation<RejectionDocument>[]) => {
    await this.mongo.patiently(() => rejectionsOf(this.mongo).bulkWrite(operations, { ordered: false }));
  });
}
