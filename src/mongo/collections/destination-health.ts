import { type Collection, MongoBulkWriteError } from 'mongodb';
import type { Addressee, HealthStore, StoredHealth } from '../../domain/ports.js';
import { batched, BATCH_INTERVAL_MS } from '../../runtime/batcher.js';
import { FORMAT } from '../callbacks/documents.js';
import { DUPLICATE_KEY } from '../driver/errors.js';
import type { Mongo } from '../mongo.js';

/** There is one for each destination that has failed within the retention. */
export interface HealthDocument extends Omit<StoredHealth, 'destination'> {
  /** The destination. */
  _id: string;
  format: number;
  /**
   * Sorts the list of unhealthy destinations: those that are down first, then the longest failing. Absent if healthy.
   */
  unwell?: { isUp: boolean; since: number };
  /** MongoDB deletes it then. */
  keptUntil: Date;
}

export const UNWELL_ORDER = { 'unwell.isUp': 1, 'unwell.since': 1, _id: 1 } as const;

export const healthOf = (mongo: Mongo): Collection<HealthDocument> => mongo.db.collection('destinations');

export function storedHealth({ _id, tenant, endpoint, host, health, revision }: HealthDocument): StoredHealth {
  return { destination: _id, tenant, endpoint, host, health, revision };
}

export class MongoHealth implements HealthStore {
  constructor(
    private readonly mongo: Mongo,
    private readonly retentionMs: number,
  ) {}

  async prepare(): Promise<void> {
    await healthOf(this.mongo).createIndexes([
      { key: UNWELL_ORDER, partialFilterExpression: { 'unwell.since': { $gte: 0 } } },
      { key: { tenant: 1 } },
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
    const keptUntil = new Date(Date.now() + this.retentionMs);
    const operations = saves.map(({ destination: _id, ...stored }) => {
      const { downSince, failingSince, throttle } = stored.health;
      const since = failingSince ?? throttle?.cutAt;
      const unwell = since === undefined ? undefined : { isUp: downSince === undefined, since };
      const replacement = { ...stored, format: FORMAT, unwell, keptUntil };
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

  /** For a tenant or an endpoint that has been removed, and so will never be heard from again. */
  async forget({ tenant, endpoint }: Addressee): Promise<void> {
    await healthOf(this.mongo).deleteMany({ tenant, endpoint });
  }
}
