import { type Collection, type Filter, MongoServerError } from 'mongodb';
import type { Addressee } from '../../domain/ports.js';
import { nameOf, type Registration } from '../../domain/tenant/registration.js';
import type { Removal } from '../../domain/tenant/removal.js';
import { FORMAT } from '../callbacks/documents.js';
import { DUPLICATE_KEY } from '../driver/errors.js';
import type { Mongo } from '../mongo.js';
import { type Page, pageFrom, type Paging, SEARCH_TIME_MS } from '../page.js';
import { type RegistrationDocument, registrationOf, registrationsOf, PENDING_DATE } from './documents.js';

const RESEAL_PAGE = 500;
const PRESENT = { removed: { $exists: false } };

export interface Listing extends Paging {
  /** How the name starts. */
  q?: string;
}

/** A registration as it was read, and the same settings encrypted anew. */
export interface Resealed extends Required<Pick<Registration, 'shown' | 'sealed'>> {
  stored: Registration;
}

export class TenantStore {
  private readonly registrations: Collection<RegistrationDocument>;

  constructor(mongo: Mongo) {
    this.registrations = registrationsOf(mongo);
  }

  async prepare(): Promise<void> {
    await this.registrations.createIndexes([{ key: { changedAt: 1 } }, { key: { endpoint: 1, tenant: 1 } }]);
  }

  /** Finds a removed one too, whose revision the next save must follow. */
  async load(addressee: Addressee): Promise<Registration | undefined> {
    const document = await this.registrations.findOne({ _id: nameOf(addressee) });
    return document ? registrationOf(document) : undefined;
  }

  /** False unless the stored revision is the one before. */
  async save(registration: Registration): Promise<boolean> {
    const _id = nameOf(registration);
    const document = { ...registration, format: FORMAT, changedAt: PENDING_DATE };
    try {
      await this.registrations.replaceOne({ _id, revision: registration.revision - 1 }, document, { upsert: true });
      return true;
    } catch (error) {
      if (error instanceof MongoServerError && error.code === DUPLICATE_KEY) return false;
      throw error;
    }
  }

  /** False if there was no such thing. */
  removeEndpoint(addressee: Required<Addressee>): Promise<boolean> {
    return this.empty({ _id: nameOf(addressee) });
  }

  /**
   * The removal is noted first, so that no worker sees the settings gone and sends without them. The tenant goes last,
   * so that repeating the call finishes it. False if there was no such thing.
   */
  async removeTenant(tenant: string, removal: Removal): Promise<boolean> {
    const _id = nameOf({ tenant });
    await this.registrations.updateOne(
      { _id, ...PRESENT },
      { $set: { removal, changedAt: PENDING_DATE }, $inc: { revision: 1 } },
    );
    const hadEndpoints = await this.empty(endpointsOf(tenant));
    return (await this.empty({ _id })) || hadEndpoints;
  }

  /** Does nothing if the tenant has been removed again since. */
  async settleRemoval(tenant: string, { at }: Removal): Promise<void> {
    await this.registrations.updateOne(
      { _id: nameOf({ tenant }), 'removal.at': at, 'removal.isSettled': { $exists: false } },
      { $set: { 'removal.isSettled': true, changedAt: PENDING_DATE }, $inc: { revision: 1 } },
    );
  }

  /** In the order of their names. */
  async tenants({ q = '', cursor, limit }: Listing): Promise<Page<Registration>> {
    const filter = { endpoint: { $exists: false }, tenant: { ...startingWith(q), $gt: nameIn(cursor) } };
    return pageFrom(await this.find(filter, { endpoint: 1, tenant: 1 }, limit), limit, cursorAfter);
  }

  async endpoints(tenant: string, { q, cursor, limit }: Listing): Promise<Page<Registration>> {
    const found = await this.find(endpointsOf(tenant, q, nameIn(cursor)), { _id: 1 }, limit);
    return pageFrom(found, limit, cursorAfter);
  }

  /** Every tenant and endpoint, a page at a time. */
  async *pages(): AsyncGenerator<Registration[]> {
    for (let after = ''; ;) {
      const page = await this.registrations
        .find({ _id: { $gt: after }, ...PRESENT }, { sort: { _id: 1 }, limit: RESEAL_PAGE })
        .toArray();
      const last = page.at(-1);
      if (!last) return;
      yield page.map(registrationOf);
      after = last._id;
    }
  }

  /**
   * Passes over those that have changed since they were read. It is no change itself, so an instance that lacks the new
   * key goes on with what it has in memory.
   */
  async reseal(changes: Resealed[]): Promise<void> {
    const updates = changes.map(({ stored, shown, sealed }) => ({
      updateOne: { filter: { _id: nameOf(stored), revision: stored.revision }, update: { $set: { shown, sealed } } },
    }));
    if (updates.length > 0) await this.registrations.bulkWrite(updates, { ordered: false });
  }

  private find(filter: Filter<RegistrationDocument>, sort: Record<string, 1>, limit: number): Promise<Registration[]> {
    const options = { sort, limit: limit + 1, maxTimeMS: SEARCH_TIME_MS };
    return this.registrations
      .find({ ...filter, ...PRESENT }, options)
      .map(registrationOf)
      .toArray();
  }

  private async empty(filter: Filter<RegistrationDocument>): Promise<boolean> {
    const { modifiedCount } = await this.registrations.updateMany(
      { ...filter, ...PRESENT },
      { $set: { removed: true, shown: {}, changedAt: PENDING_DATE }, $unset: { sealed: true }, $inc: { revision: 1 } },
    );
    return modifiedCount > 0;
  }
}

/** Encoded, so that it can go into a query as it is. */
function cursorAfter({ tenant, endpoint }: Addressee): string {
  return Buffer.from(endpoint ?? tenant).toString('base64url');
}

function nameIn(cursor = ''): string {
  return Buffer.from(cursor, 'base64url').toString();
}

function endpointsOf(tenant: string, start = '', after = ''): Filter<RegistrationDocument> {
  return { _id: { ...startingWith(nameOf({ tenant, endpoint: start })), $gt: nameOf({ tenant, endpoint: after }) } };
}

/** A range, which an index serves exactly. No name holds the last code point, which is not a character. */
function startingWith(start: string): { $gte: string; $lt: string } {
  return { $gte: start, $lt: `${start}\u{10ffff}` };
}
