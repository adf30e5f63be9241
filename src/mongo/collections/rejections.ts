import type { AnyBulkWriteOperation, Collection, Filter } from 'mongodb';
import { type Rejection, rejectionOf } from '../../domain/callback/input.js';
import { rejectionEventId } from '../../domain/callback/outcome.js';
import type { Rejections } from '../../domain/ports.js';
import type { RawRecord, RecordPosition } from '../../domain/callback/record.js';
import { batched, BATCH_INTERVAL_MS } from '../../runtime/batcher.js';
import { FORMAT } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';
import { orderNumberIn } from '../../domain/callback/order-number.js';
import { maskText } from '../../domain/secrets/mask.js';

const BY_POSITION = { topic: 1, partition: 1, offset: 1 } as const;
const MAX_KEY_BYTES = 256;

/** What the API shows of a rejection. The record itself is on the topic `rejected`. */
export interface RejectionDocument extends Rejection, RecordPosition {
  /** The outcome's `eventId`. */
  _id: string;
  format: number;
  /** The record's Kafka key, if its id could not be read. */
  key?: string;
  /** What it is found by: its id, reference and key in lower case, and their order numbers. Absent in format 1. */
  terms?: string[];
  erased?: true;
  rejectedAt: Date;
  /** When the TTL index deletes it. */
  keptUntil: Date;
}

export const rejectionsOf = (mongo: Mongo): Collection<RejectionDocument> => mongo.db.collection('rejections');

/** A condition that the index serves. It also matches all of format 1, so add one on the fields themselves. */
export function hasTerm(texts: string[]): Filter<RejectionDocument> {
  return { terms: { $in: [...new Set(texts.map(termOf)), null as never] } };
}

/** Only ASCII is put in lower case, as by MongoDB's `$toLower`. */
export const termOf = (text: string): string => text.replaceAll(/[A-Z]/g, (letter) => letter.toLowerCase());

export class RejectionStore implements Rejections {
  constructor(
    private readonly mongo: Mongo,
    private readonly retentionMs: number,
  ) {}

  async prepare(): Promise<void> {
    await rejectionsOf(this.mongo).createIndexes([
      { key: { rejectedAt: 1, _id: 1 } },
      { key: BY_POSITION },
      { key: { terms: 1 } },
      { key: { keptUntil: 1 }, expireAfterSeconds: 0 },
    ]);
  }

  add(eventId: string, rejection: Rejection, record: RecordPosition & Partial<Pick<RawRecord, 'key'>>): Promise<void> {
    const { source, topic, partition, offset, timestamp } = record;
    const keyText = rejection.id === undefined ? record.key?.toString('utf8', 0, MAX_KEY_BYTES) : undefined;
    const key = keyText ? maskText(keyText) : undefined;
    const names = [rejection.id, rejection.reference, key].filter((name) => name !== undefined);
    const terms = names.flatMap((name) => [termOf(name), orderNumberIn(name) ?? []].flat());
    const times = { rejectedAt: new Date(), keptUntil: new Date(Date.now() + this.retentionMs) };
    const $setOnInsert = {
      format: FORMAT,
      ...rejection,
      key,
      terms,
      source,
      topic,
      partition,
      offset,
      timestamp,
      ...times,
    };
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
