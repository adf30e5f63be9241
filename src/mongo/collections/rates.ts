import type { Collection } from 'mongodb';
import type { Rates } from '../../domain/ports.js';
import { FORMAT } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';

const AHEAD_MS = 1000;

/** Times are by MongoDB's clock, which all instances share. */
interface RateDocument {
  _id: string;
  format: number;
  /** The latest slot that was taken. */
  last: number;
  /** Of the latest call: when it was, its first slot, and how many it got. */
  now: number;
  from: number;
  granted: number;
}

export class MongoRates implements Rates {
  private readonly rates: Collection<RateDocument>;

  constructor(private readonly mongo: Mongo) {
    // Losing a second's slots in a fail-over does no harm, and waiting for a majority would make them late.
    this.rates = mongo.db.collection('rates', { writeConcern: { w: 1 } });
  }

  async take(key: string, ratePerSecond: number, count: number): Promise<number[]> {
    const gap = 1000 / ratePerSecond;
    const fitting = {
      $floor: { $add: [1, { $divide: [{ $subtract: [{ $add: ['$now', AHEAD_MS] }, '$from'] }, gap] }] },
    };
    const lastGranted = { $add: ['$from', { $multiply: [{ $subtract: ['$granted', 1] }, gap] }] };
    const pipeline = [
      { $set: { format: FORMAT, now: { $toDouble: '$$NOW' } } },
      { $set: { from: { $max: ['$now', { $add: ['$last', gap] }] } } },
      { $set: { granted: { $max: [0, { $min: [count, fitting] }] } } },
      { $set: { last: { $cond: ['$granted', lastGranted, '$last'] } } },
    ];
    const rate = await this.mongo.retrying(() =>
      this.rates.findOneAndUpdate({ _id: key }, pipeline, { upsert: true, returnDocument: 'after' }),
    );
    return rate ? Array.from({ length: rate.granted }, (_, index) => rate.from - rate.now + index * gap) : [];
  }
}
