import { type Collection, type Filter, MongoServerError, type UpdateFilter } from 'mongodb';
import { MINUTE } from '../../domain/text/duration.js';
import { FORMAT } from '../callbacks/documents.js';
import { DUPLICATE_KEY } from '../driver/errors.js';
import type { Mongo } from '../mongo.js';

/** What a tenant's lease is for. Under it, a limit is checked and used up in one step for all instances. */
export type PortalLease = 'endpoints' | 'replay';

/** One small document for each tenant that has used the portal. */
interface UsageDocument {
  _id: string;
  format: number;
  /** When its latest tests were sent, oldest first. */
  tests?: number[];
  leasedUntil?: Partial<Record<PortalLease, number>>;
  latestReplay?: string;
}

/** Holds what the portal's limits have to count across instances. */
export class PortalUsageStore {
  private readonly usage: Collection<UsageDocument>;

  constructor(mongo: Mongo) {
    this.usage = mongo.db.collection('portalUsage');
  }

  /** Counts a test, unless the tenant has sent `limit` of them in the last minute. */
  countTest(tenant: string, limit: number, now: number): Promise<boolean> {
    const hasRoom = { $or: [{ [`tests.${limit - 1}`]: { $exists: false } }, { 'tests.0': { $lte: now - MINUTE } }] };
    return this.updateIf(tenant, hasRoom, { $push: { tests: { $each: [now], $slice: -limit } } });
  }

  /** Returns false if someone else holds the lease. */
  takeLease(tenant: string, lease: PortalLease, now: number, until: number): Promise<boolean> {
    const field = `leasedUntil.${lease}`;
    return this.updateIf(tenant, { [field]: { $not: { $gt: now } } }, { $set: { [field]: until } });
  }

  async releaseLease(tenant: string, lease: PortalLease, until: number): Promise<void> {
    const field = `leasedUntil.${lease}`;
    await this.usage.updateOne({ _id: tenant, [field]: until }, { $unset: { [field]: true } });
  }

  async latestReplay(tenant: string): Promise<string | undefined> {
    return (await this.usage.findOne({ _id: tenant }))?.latestReplay;
  }

  async setLatestReplay(tenant: string, latestReplay: string): Promise<void> {
    await this.updateIf(tenant, {}, { $set: { latestReplay } });
  }

  private async updateIf(
    tenant: string,
    condition: Filter<UsageDocument>,
    update: UpdateFilter<UsageDocument>,
  ): Promise<boolean> {
    const filter = { ...condition, _id: tenant };
    try {
      await this.usage.updateOne(filter, { ...update, $setOnInsert: { format: FORMAT } }, { upsert: true });
      return true;
    } catch (error) {
      if (!(error instanceof MongoServerError && error.code === DUPLICATE_KEY)) throw error;
      // Either the condition does not hold, or another call has just created the document.
      return (await this.usage.updateOne(filter, update)).matchedCount > 0;
    }
  }
}
