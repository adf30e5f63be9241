import { type Document, type Filter as Query, ObjectId } from 'mongodb';
import type { State } from '../../domain/callback/callback.js';
import type { CallbackFilter } from '../../domain/callback/filter.js';
import { searchedOrderNumber } from '../../domain/callback/order-number.js';
import { type StateDocument, statesOf } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';
import { type Page, pageFrom, type Paging, SEARCH_TIME_MS } from '../page.js';
import { timeOf } from '../callbacks/state-id.js';
import { stateIdsOfReplay } from '../replays/pages.js';
import { type Branch, BY_ID, planSearch } from './plan.js';

/** The fields of a callback that a list shows. All are in `states`, so a list needs no second query. */
export interface ListedCallback {
  key: string;
  tenant: string;
  id: string;
  reference?: string;
  type?: string;
  endpoint?: string;
  requestedAt: number;
  state: State;
}

type Found = Omit<ListedCallback, 'requestedAt'> & { _id: ObjectId };
const LIST_PROJECTION = { key: 1, tenant: 1, id: 1, reference: 1, type: 1, endpoint: 1, state: 1 };

/** What to read of each matching state, and a condition besides the filter's. */
interface Reading {
  projection: Document;
  where?: Query<StateDocument>;
}

interface Position {
  before?: ObjectId;
  limit: number;
}

/** Newest first. A `q` that is a number also finds the orders with that number. */
export async function searchCallbacks(
  mongo: Mongo,
  filter: CallbackFilter,
  { limit, cursor }: Paging,
): Promise<Page<ListedCallback>> {
  const branches = await planSearch(mongo, filter, searchedOrderNumber(filter.q));
  const position = { before: cursor === undefined ? undefined : new ObjectId(cursor), limit: limit + 1 };
  const found = await findPage<Found>(mongo, filter, branches, { projection: LIST_PROJECTION }, position);
  const { items, next } = pageFrom(found, limit, ({ _id }) => _id.toHexString());
  return { items: items.map(({ _id, ...fields }) => ({ ...fields, requestedAt: timeOf(_id) })), next };
}

/** `threshold` must be at least the size of the largest replay. */
export async function matchesMoreThan(mongo: Mongo, filter: CallbackFilter, threshold: number): Promise<boolean> {
  if (filter.replay !== undefined || (await statesOf(mongo).estimatedDocumentCount()) <= threshold) return false;
  return (await countCallbacks(mongo, filter, threshold + 1)) > threshold;
}

/** Stops at about `limit`. It ignores the filter's `replay`, and may count a match of `q` twice. */
export async function countCallbacks(mongo: Mongo, filter: CallbackFilter, limit: number): Promise<number> {
  const branches = await planSearch(mongo, filter);
  const counts = branches.map(({ query, hint }) => statesOf(mongo).countDocuments(query, { hint, limit }));
  return (await Promise.all(counts)).reduce((sum, count) => sum + count);
}

/**
 * Yields all callbacks that match, newest first. Every page but the last has `size` of them. `q` must match exactly
 * here, since the caller goes on to change what is found.
 */
export async function* scanCallbacks<Item extends { _id: ObjectId }>(
  mongo: Mongo,
  filter: CallbackFilter,
  reading: Reading,
  size: number,
): AsyncGenerator<Item[]> {
  const branches = await planSearch(mongo, filter);
  for (let before: ObjectId | undefined; ;) {
    const page: Item[] = await findPage<Item>(mongo, filter, branches, reading, { before, limit: size });
    if (page.length > 0) yield page;
    if (page.length < size) return;
    before = page.at(-1)!._id;
  }
}

async function findPage<Item extends { _id: ObjectId }>(
  mongo: Mongo,
  { replay }: CallbackFilter,
  branches: Branch[],
  reading: Reading,
  position: Position,
): Promise<Item[]> {
  if (replay === undefined) return findNewest(mongo, branches, reading, position);
  const found: Item[] = [];
  for await (const stateIds of stateIdsOfReplay(mongo, replay, position.before)) {
    const listed = branches.map(({ query }) => ({ query: { $and: [query, { _id: { $in: stateIds } }] }, hint: BY_ID }));
    const limit = position.limit - found.length;
    found.push(...(await findNewest<Item>(mongo, listed, reading, { ...position, limit })));
    if (found.length === position.limit) break;
  }
  return found;
}

async function findNewest<Item extends { _id: ObjectId }>(
  mongo: Mongo,
  branches: Branch[],
  { projection, where = {} }: Reading,
  { before, limit }: Position,
): Promise<Item[]> {
  const options = { sort: { _id: -1 }, limit, batchSize: limit, maxTimeMS: SEARCH_TIME_MS } as const;
  const found = await Promise.all(
    branches.map(({ query, hint }) =>
      statesOf(mongo)
        .find({ $and: [query, where, before ? { _id: { $lt: before } } : {}] }, { ...options, hint })
        .project<Item>(projection)
        .toArray(),
    ),
  );
  if (found.length === 1) return found[0]!;
  const distinct = new Map(found.flat().map((item) => [item._id.toHexString(), item]));
  return [...distinct]
    .sort(([a], [b]) => (a < b ? 1 : -1))
    .slice(0, limit)
    .map(([, item]) => item);
}
