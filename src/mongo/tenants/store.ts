import type { Collection, Filter } from 'mongodb';
import type { Addressee } from '../../domain/ports.js';
import { nameOf, type Registration } from '../../domain/tenant/registration.js';
import type { Removal } from '../../domain/tenant/removal.js';
import { FORMAT } from '../callbacks/documents.js';
import { unlessDuplicate } from '../driver/insert-new.js';
import type { Mongo } from '../mongo.js';
import { type Page, pageFrom, type Paging, SEARCH_TIME_MS } from '../page.js';
import { type RegistrationDocument, registrationOf, registrationsOf, PENDING_DATE } from './documents.js';

const RESEAL_PAGE_SIZE = 500;
const NOT_REMOVED = { removed: { $exists: false } };

export interface Listing extends Paging {
  /** A prefix of the name. */
  q?: string;
}

/** A registration as it was read, with its secrets encrypted again under the current key. */
export interface Resealed extends Required<Pick<Registration, 'shown' | 'sealed'>> {
  stored: Registration;
}

export class TenantStore {
  private readonly registrations: Collection<RegistrationDocument>;

  constructor(mongo: Mongo) {
    this.registrations = registrationsOf(mongo);
  }

  async prepare(): Promise<void> {
    await this.registrations.createIndexes([
      { key: { changedAt: 1 } },
      { key: { endpoint: 1, tenant: 1 } },
      { key: { tenant: 1 } },
    ]);
  }

  /** Also finds one that has been removed, since the next save must continue from its revision. */
  async load(addressee: Addressee): Promise<Registration | undefined> {
    const document = await this.registrations.findOne({ _id: nameOf(addressee) });
    return document ? registrationOf(document) : undefined;
  }

  /** Returns for each tenant its own registration and those of its endpoints, by name, with the removed ones. */
  async loadWithEndpoints(tenants: string[]): Promise<Map<string, Registration[]>> {
    const found = new Map(tenants.map((tenant): [string, Registration[]] => [tenant, []]));
    const documents = await this.registrations.find({ tenant: { $in: tenants } }, { batchSize: 10_000 }).toArray();
    documents.sort((a, b) => (a._id < b._id ? -1 : 1));
    for (const document of documents) found.get(document.tenant)!.push(registrationOf(document));
    return found;
  }

  /** Saves only if the stored revision is the previous one. Returns false if someone else has saved first. */
  async save(registration: Registration): Promise<boolean> {
    return (await this.saveEach([registration]))[0]!;
  }

  /** As `save` for each, in one write. */
  async saveEach(registrations: Registration[]): Promise<boolean[]> {
    const writes = registrations.map((registration) => ({
      replaceOne: {
        filter: { _id: nameOf(registration), revision: registration.revision - 1 },
        replacement: { ...registration, format: FORMAT, changedAt: PENDING_DATE },
        upsert: true,
      },
    }));
    return unlessDuplicate(writes, this.registrations.bulkWrite(writes, { ordered: false }));
  }

  /** Returns false if the endpoint does not exist, or if `revision` is given and is not the stored one. */
  removeEndpoint(addressee: Required<Addressee>, revision?: number): Promise<boolean> {
    return this.markRemoved({ _id: nameOf(addressee), revision });
  }

  /**
   * The removal is recorded first, so that no worker finds the settings gone and sends without them. The tenant's own
   * document is cleared last, so that calling this again finishes an interrupted removal. Returns false if the tenant
   * does not exist, or if `revision` is given and is not the stored one.
   */
  async removeTenant(tenant: string, removal: Removal, revision?: number): Promise<boolean> {
    const _id = nameOf({ tenant });
    const { matchedCount } = await this.registrations.updateOne(
      { _id, revision, ...NOT_REMOVED },
      { $set: { removal, changedAt: PENDING_DATE }, $inc: { revision: 1 } },
    );
    if (revision !== undefined && matchedCount === 0) return false;
    const hadEndpoints = await this.markRemoved(endpointsOf(tenant));
    return (await this.markRemoved({ _id })) || hadEndpoints;
  }

  /** Marks a removal as finished, unless the tenant has been removed again since. */
  async settleRemoval(tenant: string, { at }: Removal): Promise<void> {
    await this.registrations.updateOne(
      { _id: nameOf({ tenant }), 'removal.at': at, 'removal.isSettled': { $exists: false } },
      { $set: { 'removal.isSettled': true, changedAt: PENDING_DATE }, $inc: { revision: 1 } },
    );
  }

  /** Sorted by name. */
  async tenants({ q = '', cursor, limit }: Listing): Promise<Page<Registration>> {
    const start = `^${q.replaceAll(/[^\w\P{ASCII}]/gu, (mark) => `\\x{${mark.charCodeAt(0).toString(16)}}`)}`;
    const filter = { endpoint: { $exists: false }, tenant: { $regex: start, $options: 'i', $gt: nameIn(cursor) } };
    return pageFrom(await this.find(filter, { endpoint: 1, tenant: 1 }, limit), limit, cursorAfter);
  }

  async endpoints(tenant: string, { q, cursor, limit }: Listing): Promise<Page<Registration>> {
    const found = await this.find(endpointsOf(tenant, q, nameIn(cursor)), { _id: 1 }, limit);
    return pageFrom(found, limit, cursorAfter);
  }

  everyEndpoint(tenant: string): AsyncIterable<Registration> {
    return this.registrations.find({ ...endpointsOf(tenant), ...NOT_REMOVED }).map(registrationOf);
  }

  /** Every tenant and endpoint, a page at a time. */
  async *pages(): AsyncGenerator<Registration[]> {
    for (let after = ''; ;) {
      const page = await this.registrations
        .find({ _id: { $gt: after }, ...NOT_REMOVED }, { sort: { _id: 1 }, limit: RESEAL_PAGE_SIZE })
        .toArray();
      const last = page.at(-1);
      if (!last) return;
      yield page.map(registrationOf);
      after = last._id;
    }
  }

  /**
   * Skips registrations that have changed since they were read. It does not count as a change itself, so an instance
   * that lacks the new key keeps working with what it has in memory.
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
      .find({ ...filter, ...NOT_REMOVED }, options)
      .map(registrationOf)
      .toArray();
  }

  /** The document stays, without its settings, so that other instances see the removal when they poll. */
  private async markRemoved(filter: Filter<RegistrationDocument>): Promise<boolean> {
    const { modifiedCount } = await this.registrations.updateMany(
      { ...filter, ...NOT_REMOVED },
      {
        $set: { removed: true, shown: {}, changedAt: PENDING_DATE },
        $unset: { sealed: true, stamps: true },
        $inc: { revision: 1 },
      },
    );
    return modifiedCount > 0;
  }
}

/** It is encoded so that it needs no escaping in a query string. */
function cursorAfter({ tenant, endpoint }: Addressee): string {
  return Buffer.from(endpoint ?? tenant).toString('base64url');
}

function nameIn(cursor = ''): string {
  return Buffer.from(cursor, 'base64url').toString();
}

function endpointsOf(tenant: string, start = '', after = ''): Filter<RegistrationDocument> {
  return { _id: { ...startingWith(nameOf({ tenant, endpoint: start })), $gt: nameOf({ tenant, endpoint: after }) } };
}

/**
 * A prefix match as a range, which an index serves exactly. No name contains the last code point, which is not a
 * character.
 */
function startingWith(start: string): { $gte: string; $lt: string } {
  return { $gte: start, $lt: `${start}\u{10ffff}` };
}
