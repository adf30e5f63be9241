import { type Filter, type IndexDescription, ObjectId } from 'mongodb';
import { OPEN_STATUSES } from '../../domain/callback/callback.js';
import type { OpenCallbacks } from '../../domain/ports.js';
import type { TicketDraft } from '../../domain/scheduling/ticket.js';
import { type StateDocument, statesOf } from './documents.js';
import type { Mongo } from '../mongo.js';
import { SEARCH_INDEXES } from '../search/indexes.js';

/** Partial, so that a callback that has ended is in the last one alone. */
const INDEXES: IndexDescription[] = [
  { key: { dueAt: 1, _id: 1 }, partialFilterExpression: { dueAt: { $exists: true } } },
  { key: { 'state.destination': 1 }, partialFilterExpression: { 'state.destination': { $gte: '' } } },
  { key: { retainedFrom: 1 }, partialFilterExpression: { retainedFrom: { $exists: true } } },
];

export class MongoOpenCallbacks implements OpenCallbacks {
  constructor(private readonly mongo: Mongo) {}

  async prepare(): Promise<void> {
    await statesOf(this.mongo).createIndexes(INDEXES);
  }

  async overdue(before: number, after: TicketDraft | undefined, limit: number): Promise<TicketDraft[]> {
    const filter: Filter<StateDocument> = { dueAt: { $lt: before } };
    if (after) {
      filter.$or = [{ dueAt: { $gt: after.dueAt } }, { dueAt: after.dueAt, _id: { $gt: new ObjectId(after.state) } }];
    }
    const projection = { key: 1, tenant: 1, 'state.version': 1, 'state.dueAt': 1 };
    const found = await this.mongo.retrying(() =>
      statesOf(this.mongo)
        .find(filter, { sort: { dueAt: 1, _id: 1 }, limit, batchSize: limit, projection })
        .toArray(),
    );
    return found.map(({ _id, key, tenant, state }) => ({
      callback: key,
      state: _id.toHexString(),
      version: state.version,
      dueAt: state.dueAt ?? 0,
      tenant,
    }));
  }

  async ofTenant(
    tenant: string,
    after: string | undefined,
    limit: number,
  ): Promise<Pick<TicketDraft, 'callback' | 'state'>[]> {
    const filter = {
      tenant,
      status: { $in: OPEN_STATUSES },
      _id: after === undefined ? undefined : { $gt: new ObjectId(after) },
    };
    const options = {
      sort: { _id: 1 },
      limit,
      batchSize: limit,
      projection: { key: 1 },
      hint: SEARCH_INDEXES.tenant,
    } as const;
    const found = await this.mongo.retrying(() => statesOf(this.mongo).find(filter, options).toArray());
    return found.map(({ _id, key }) => ({ callback: key, state: _id.toHexString() }));
  }
}
