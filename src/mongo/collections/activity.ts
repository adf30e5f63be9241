import type { Collection } from 'mongodb';
import { type Activity, addActivity, noActivity } from '../../domain/callback/activity.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../domain/text/duration.js';
import { FORMAT } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';

/**
 * Each count is added to a short and to a long period, so that a chart of any time span reads at most about 2,000
 * documents.
 */
const FINE = { ms: 10 * SECOND, keptMs: 2 * HOUR };
const COARSE = { ms: 5 * MINUTE, keptMs: 8 * DAY };

interface PeriodDocument extends Activity {
  _id: { ms: number; at: number };
  format: number;
  keptUntil: Date;
}

const floor = (time: number, step: number): number => time - (time % step);

/**
 * Counts of attempts and outcomes over time, which every worker adds to. Reading them costs the same however many
 * callbacks are stored.
 */
export class ActivityStore {
  private readonly periods: Collection<PeriodDocument>;

  constructor(mongo: Mongo) {
    // Not `majority`: a write that timed out waiting for one has still been applied, and its retry would count twice.
    this.periods = mongo.db.collection('activity', { writeConcern: { w: 1 } });
  }

  async prepare(): Promise<void> {
    await this.periods.createIndex({ keptUntil: 1 }, { expireAfterSeconds: 0 });
  }

  async add(activity: Activity, now: number): Promise<void> {
    const operations = [FINE, COARSE].map(({ ms, keptMs }) => ({
      updateOne: {
        filter: { _id: { ms, at: floor(now, ms) } },
        update: { $inc: { ...activity }, $setOnInsert: { format: FORMAT, keptUntil: new Date(now + keptMs) } },
        upsert: true,
      },
    }));
    await this.periods.bulkWrite(operations);
  }

  /** The last `count` periods, oldest first. `stepMs` is a multiple of 10 s, and of 5 minutes beyond two hours. */
  async series(stepMs: number, count: number, now: number): Promise<(Activity & { at: number })[]> {
    const { ms } = stepMs % COARSE.ms === 0 ? COARSE : FINE;
    const from = floor(now, stepMs) - (count - 1) * stepMs;
    const series = Array.from({ length: count }, (_, index) => ({ at: from + index * stepMs, ...noActivity() }));
    for (const period of await this.periods
      .find({ _id: { $gte: { ms, at: from }, $lte: { ms, at: now } } })
      .toArray()) {
      const sum = series[Math.floor((period._id.at - from) / stepMs)];
      if (sum) addActivity(sum, period);
    }
    return series;
  }
}
