import { type Collection, MongoBulkWriteError } from 'mongodb';
import { type HealthLimits, nextReviewAt } from '../../domain/destination/notices.js';
import type { Addressee, HealthStore, StoredHealth } from '../../domain/ports.js';
import { batched, BATCH_INTERVAL_MS } from '../../runtime/batcher.js';
import { FORMAT, statesOf } from '../callbacks/documents.js';
import { DUPLICATE_KEY } from '../driver/errors.js';
import type { Mongo } from '../mongo.js';

/** There is one for each destination that has failed within the retention. */
export interface HealthDocument extends Omit<StoredHealth, 'destination'> {
  /** The destination. */
  _id: string;
  format: number;
  /**
   * Sorts the list of unhealthy destinations: those that are down or disabled first, then the longest failing. Absent if healthy.
   */
  unhealthy?: { isUp: boolean; since: number };
  /** `nextReviewAt`, for the index. */
  reviewAt?: number;
  /** MongoDB deletes it then. A disabled endpoint's is kept. */
  keptUntil?: Date;
}

export const UNHEALTHY_ORDER = { 'unhealthy.isUp': 1, 'unhealthy.since': 1, _id: 1 } as const;

const UNPUBLISHED_AT = 'notices.unpublished.at';

export const healthOf = (mongo: Mongo): Collection<HealthDocument> => mongo.db.collection('destinations');

export function storedHealth({ _id, tenant, endpoint, host, health, notices, revision }: HealthDocument): StoredHealth {
  return { destination: _id, tenant, endpoint, host, health, notices, revision };
}

export class MongoHealth implements HealthStore {
  constructor(
    private readonly mongo: Mongo,
    private readonly limits: HealthLimits,
  ) {}

  async prepare(): Promise<void> {
    await healthOf(this.mongo).createIndexes([
      { key: UNHEALTHY_ORDER, partialFilterExpression: { 'unhealthy.since': { $gte: 0 } } },
      { key: { tenant: 1 } },
      { key: { reviewAt: 1 }, partialFilterExpression: { reviewAt: { $gte: 0 } } },
      { key: { [UNPUBLISHED_AT]: 1 }, sparse: true },
      { key: { keptUntil: 1 }, expireAfterSeconds: 0 },
    ]);
  }

  readonly load = batched(async (destinations: string[]) => {
    const filter = { _id: { $in: [...new Set(destinations)] } };
    const found = await this.mongo.retrying(() =>
      healthOf(this.mongo)
        .find(filter, { batchSize: destinations.length + 1 })
        .toArray(),
    );
    const byName = new Map(found.map((document) => [document._id, storedHealth(document)]));
    return destinations.map((destination) => byName.get(destination));
  }, BATCH_INTERVAL_MS.urgent);

  readonly save = batched(async (saves: StoredHealth[]) => {
    const keptUntil = new Date(Date.now() + this.limits.retention);
    const operations = saves.map((save) => {
      const { destination: _id, ...stored } = save;
      const { downSince, failingSince, throttle, acknowledgedAt } = stored.health;
      const isDisabled = stored.notices?.isDisabled;
      const since = failingSince ?? (isDisabled ? acknowledgedAt : throttle?.cutAt);
      const replacement = {
        ...stored,
        format: FORMAT,
        unhealthy: since === undefined ? undefined : { isUp: downSince === undefined && !isDisabled, since },
        reviewAt: nextReviewAt(save, this.limits),
        keptUntil: isDisabled ? undefined : keptUntil,
      };
      return { replaceOne: { filter: { _id, revision: stored.revision - 1 }, replacement, upsert: true } };
    });
    await this.mongo.retrying(() =>
      healthOf(this.mongo)
        .bulkWrite(operations, { ordered: false })
        .catch((error: unknown) => {
          // Another instance saved first.
          if (!(error instanceof MongoBulkWriteError) || error.code !== DUPLICATE_KEY) throw error;
        }),
    );
  });

  async dueForReview(now: number, limit: number): Promise<string[]> {
    const options = { sort: { reviewAt: 1 }, limit, batchSize: limit, projection: { _id: 1 } } as const;
    const due = await this.mongo.retrying(() =>
      healthOf(this.mongo)
        .find({ reviewAt: { $gte: 0, $lt: now } }, options)
        .toArray(),
    );
    return due.map(({ _id }) => _id);
  }

  withUnpublished(limit: number): Promise<StoredHealth[]> {
    return this.mongo.retrying(() =>
      healthOf(this.mongo)
        .find({ [UNPUBLISHED_AT]: { $gte: '' } }, { limit, batchSize: limit })
        .map(storedHealth)
        .toArray(),
    );
  }

  countOpen(destination: string): Promise<number> {
    return this.mongo.retrying(() => statesOf(this.mongo).countDocuments({ 'state.destination': destination }));
  }

  /** After a change to a tenant's settings, which may have resumed one of its endpoints. */
  async reviewDisabled(tenant: string): Promise<void> {
    const update = { $set: { reviewAt: 0 }, $unset: { 'notices.notBefore': true }, $inc: { revision: 1 } } as const;
    await healthOf(this.mongo).updateMany({ tenant, 'notices.isDisabled': true }, update);
  }

  /** For a tenant or an endpoint that has been removed, and so will never be heard from again. */
  async deleteForRemoved({ tenant, endpoint }: Addressee): Promise<void> {
    await healthOf(this.mongo).deleteMany({ tenant, endpoint });
  }
}
