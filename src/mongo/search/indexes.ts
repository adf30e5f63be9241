import type { Filter as Query } from 'mongodb';
import { type StateDocument, statesOf } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';
import { SEARCH_TIME_MS } from '../page.js';

export type IndexKey = Record<string, 1>;

/**
 * Each index slows every write, so one index serves a field both with and without a status filter. A search with no
 * status asks for all of them, and MongoDB merges their ranges in the order of `_id`. A search by id needs no index,
 * since the id gives the callback's key.
 */
export const SEARCH_INDEXES = {
  reference: { orderNumber: 1, reference: 1, _id: 1 },
  tenant: { tenant: 1, status: 1, _id: 1 },
  host: { 'state.host': 1, status: 1, _id: 1 },
  type: { type: 1, status: 1, _id: 1 },
  tenantType: { type: 1, tenant: 1, status: 1, _id: 1 },
  endpoint: { endpoint: 1, tenant: 1, status: 1, _id: 1 },
  status: { status: 1, _id: 1 },
} as const;

/** These indexes are partial: a callback that lacks the field adds no entry to them. */
const REQUIRED_FIELDS: Partial<Record<string, string>> = {
  reference: 'reference',
  type: 'type',
  tenantType: 'type',
  endpoint: 'endpoint',
};

/** The retention sweep's index, which is in the order of the callbacks' ends. */
const BY_END = { retainedFrom: 1 } as const;
const COUNT_LIMIT = 5000;

export async function prepareSearch(mongo: Mongo): Promise<void> {
  const indexes = Object.entries(SEARCH_INDEXES).map(([name, key]) => {
    const field = REQUIRED_FIELDS[name];
    return field ? { key, partialFilterExpression: { [field]: { $exists: true } } } : { key };
  });
  await statesOf(mongo).createIndexes(indexes);
}

/** Picks the index that leaves the fewest callbacks to read, judging by counts that stop at `COUNT_LIMIT`. */
export async function bestIndex(mongo: Mongo, query: Query<StateDocument>): Promise<IndexKey> {
  const has = (field: string): boolean => query[field] !== undefined;
  if (has('reference')) return SEARCH_INDEXES.reference;

  // These give their callbacks newest first, so a page can stop early. The likeliest to be selective come first.
  const sorted: IndexKey[] = [];
  if (has('tenant') && has('endpoint')) sorted.push(SEARCH_INDEXES.endpoint);
  if (has('tenant') && has('type')) sorted.push(SEARCH_INDEXES.tenantType);
  if (has('tenant') && sorted.length === 0) sorted.push(SEARCH_INDEXES.tenant);
  if (has('state.host')) sorted.push(SEARCH_INDEXES.host);
  if (has('type') && !has('tenant')) sorted.push(SEARCH_INDEXES.type);
  if (sorted.length === 0) sorted.push(SEARCH_INDEXES.status);

  // With these, MongoDB has to read and sort every match. They come last, so they win only if their count is lower.
  const candidates = [...sorted];
  if (has('endpoint') && !has('tenant')) candidates.push(SEARCH_INDEXES.endpoint);
  if (has('retainedFrom')) candidates.push(BY_END);
  if (candidates.length === 1) return candidates[0]!;

  const counts = await Promise.all(
    candidates.map((hint) => {
      const indexed = Object.fromEntries(Object.keys(hint).map((field) => [field, query[field]]));
      return statesOf(mongo).countDocuments(indexed, { hint, limit: COUNT_LIMIT, maxTimeMS: SEARCH_TIME_MS });
    }),
  );
  return candidates[counts.indexOf(Math.min(...counts))]!;
}
