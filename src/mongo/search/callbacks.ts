import { type Filter as Query, ObjectId } from 'mongodb';
import type { State } from '../../domain/callback/callback.js';
import type { CallbackFilter } from '../../domain/callback/filter.js';
import type { Matchable } from '../../domain/replay/condition.js';
import { type StateDocument, statesOf } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';
import { type Page, pageFrom, type Paging, SEARCH_TIME_MS } from '../page.js';
import { timeOf } from '../callbacks/state-id.js';
import { type Branch, planSearch, SEARCH_INDEXES } from './plan.js';

/** The fields of a callback that a list shows. All are in `states`, so a list needs no second query. */
export interface ListedCallback {
  key: string;
  tenant: string;
  id: string;
  reference?: string;
  type?: string;
  requestedAt: number;
  state: State;
}

type Found = Omit<ListedCallback, 'requestedAt'> & { _id: ObjectId };
const LIST_PROJECTION = { key: 1, tenant: 1, id: 1, reference: 1, type: 1, state: 1 };

export async function prepareSearch(mongo: Mongo): Promise<void> {
  // These two are partial, so that a callback with no reference or type adds no entry to them.
  const indexes = Object.entries(SEARCH_INDEXES).map(([field, key]) =>
    field === 'reference' || field === 'type'
      ? { key, partialFilterExpression: { [field]: { $exists: true } } }
      : { key },
  );
  await statesOf(mongo).createIndexes(indexes);
}

/** Newest first. */
export async function searchCallbacks(
  mongo: Mongo,
  filter: CallbackFilter,
  { limit, cursor }: Paging,
): Promise<Page<ListedCallback>> {
  const before = cursor === undefined ? {} : { _id: { $lt: new ObjectId(cursor) } };
  const found = await find<Found>(mongo, await planSearch(mongo, filter), before, LIST_PROJECTION, limit + 1);
  const { items, next } = pageFrom(found, limit, ({ _id }) => _id.toHexString());
  return { items: items.map(({ _id, ...fields }) => ({ ...fields, requestedAt: timeOf(_id) })), next };
}

export async function matchesMoreThan(mongo: Mongo, filter: CallbackFilter, threshold: number): Promise<boolean> {
  if ((await statesOf(mongo).estimatedDocumentCount()) <= threshold) return false;
  const branches = await planSearch(mongo, filter);
  const counts = branches.map(({ query, hint }) =>
    statesOf(mongo).countDocuments(query, { hint, limit: threshold + 1 }),
  );
  return (await Promise.all(counts)).reduce((sum, count) => sum + count) > threshold;
}

export type Retriable = Pick<StateDocument, '_id' | 'key'> & { state: Matchable };

/** Yields all callbacks that match and can be retried, newest first. Every page but the last is full. */
export async function* scanRetriable(mongo: Mongo, filter: CallbackFilter, size: number): AsyncGenerator<Retriable[]> {
  const branches = await planSearch(mongo, filter);
  const projection = { key: 1, 'state.round': 1, 'state.status': 1, 'state.totalAttempts': 1, 'state.commands': 1 };
  const retriable = { 'state.erased': { $ne: true }, 'state.status': { $ne: 'unrouted' } };
  let page = await find<Retriable>(mongo, branches, retriable, projection, size);
  for (let last = page.at(-1); last; last = page.at(-1)) {
    yield page;
    page = await find<Retriable>(mongo, branches, { ...retriable, _id: { $lt: last._id } }, projection, size);
  }
}

async function find<Item extends { _id: ObjectId }>(
  mongo: Mongo,
  branches: Branch[],
  more: Query<StateDocument>,
  projection: Record<string, number>,
  limit: number,
): Promise<Item[]> {
  const options = { sort: { _id: -1 }, limit, batchSize: limit, maxTimeMS: SEARCH_TIME_MS } as const;
  const found = await Promise.all(
    branches.map(({ query, hint }) =>
      statesOf(mongo)
        .find({ $and: [query, more] }, { ...options, hint })
        .project<Item>(projection)
        .toArray(),
    ),
  );
  return found
    .flat()
    .sort((a, b) => Buffer.compare(b._id.id, a._id.id))
    .slice(0, limit);
}
