import { type Filter as Query, ObjectId } from 'mongodb';
import { ENDED_STATUSES, isAccepted, OPEN_STATUSES } from '../../domain/callback/callback.js';
import type { CallbackFilter } from '../../domain/callback/filter.js';
import { childKeys, keyOf, WEBHOOK_ID_PREFIX } from '../../domain/callback/ids.js';
import { type StateDocument, statesOf } from '../callbacks/documents.js';
import { loadCallbacks } from '../callbacks/load.js';
import type { Mongo } from '../mongo.js';
import { stateIdAt } from '../callbacks/state-id.js';

/**
 * Each index slows every write, so one index serves a field both with and without a status filter. A search with no
 * status asks for all of them, and MongoDB merges their ranges in the order of `_id`. A search by id needs no index,
 * since the id gives the callback's key.
 */
export const SEARCH_INDEXES = {
  reference: { reference: 1, _id: 1 },
  tenant: { tenant: 1, status: 1, _id: 1 },
  'state.host': { 'state.host': 1, status: 1, _id: 1 },
  type: { type: 1, status: 1, _id: 1 },
  status: { status: 1, _id: 1 },
} as const;

const EVERY_STATUS = [...OPEN_STATUSES, ...ENDED_STATUSES];
const BY_ID = { _id: 1 };
const COUNT_LIMIT = 5000;

/**
 * A query with the index to use. Without a hint, MongoDB often scans `_id` to avoid a sort, past a million documents
 * that don't match.
 */
export interface Branch {
  query: Query<StateDocument>;
  hint: Record<string, number>;
}

/** Returns queries that do not overlap, and that together find the states that match `filter`. */
export async function planSearch(mongo: Mongo, filter: CallbackFilter): Promise<Branch[]> {
  const { id, webhookId, q, tenant } = filter;
  const query = await queryOf(mongo, filter);
  const keys = id === undefined ? undefined : await keysOfId(mongo, id, tenant);
  const named =
    webhookId === undefined ? keys : keysOfWebhookId(webhookId).filter((key) => keys?.includes(key) ?? true);
  const byKey = named && (await withKeys(mongo, named));
  const narrowed = (...more: Query<StateDocument>[]): Query<StateDocument> => ({
    $and: [query, ...(byKey ? [byKey] : []), ...more],
  });

  if (q === undefined) return [{ query: narrowed(), hint: byKey ? BY_ID : await bestIndex(mongo, query) }];
  const qAsKey = await withKeys(mongo, [...keysOfWebhookId(q), ...(await keysOfId(mongo, q, tenant))]);
  return [
    { query: narrowed(qAsKey, { reference: { $ne: q } }), hint: BY_ID },
    { query: narrowed({ reference: q }), hint: SEARCH_INDEXES.reference },
  ];
}

/** The driver leaves out the fields that are `undefined`. */
async function queryOf(mongo: Mongo, filter: CallbackFilter): Promise<Query<StateDocument>> {
  const { tenant, reference, type, host, status = EVERY_STATUS, from, to } = filter;
  const span = { $gte: stateIdAt(from ?? 0), $lt: to === undefined ? undefined : stateIdAt(to) };
  const hosts = host === undefined ? undefined : { $in: await withEveryPort(mongo, host) };
  return { tenant, reference, type, 'state.host': hosts, status: { $in: status }, _id: span };
}

/**
 * The host alone and with each port that is stored. They are listed, because a range of hosts would not come out of the
 * index in the order of `_id`.
 */
async function withEveryPort(mongo: Mongo, host: string): Promise<string[]> {
  // ";" is the character after ":".
  const withPort = { 'state.host': { $gt: `${host}:`, $lt: `${host};` } };
  return [host, ...(await statesOf(mongo).distinct('state.host', withPort))];
}

/** Picks the index of the field that matches the fewest callbacks, judging by a count that stops at `COUNT_LIMIT`. */
async function bestIndex(mongo: Mongo, query: Query<StateDocument>): Promise<Branch['hint']> {
  if (query.reference !== undefined) return SEARCH_INDEXES.reference;
  const fields = (['tenant', 'state.host', 'type'] as const).filter((field) => query[field] !== undefined);
  if (fields.length < 2) return SEARCH_INDEXES[fields[0] ?? 'status'];
  const counts = await Promise.all(
    fields.map((field) =>
      statesOf(mongo).countDocuments(
        { [field]: query[field], status: query.status, _id: query._id },
        { hint: SEARCH_INDEXES[field], limit: COUNT_LIMIT },
      ),
    ),
  );
  return SEARCH_INDEXES[fields[counts.indexOf(Math.min(...counts))] ?? 'status'];
}

/**
 * The keys that a callback with this id could have. With no tenant given, there is one for each tenant that has
 * callbacks.
 */
async function keysOfId(mongo: Mongo, id: string, tenant: string | undefined): Promise<string[]> {
  const tenants = tenant === undefined ? await statesOf(mongo).distinct('tenant') : [tenant];
  return tenants.flatMap((name) => (typeof name === 'string' ? keyOf(name, id) : []));
}

function keysOfWebhookId(webhookId: string): string[] {
  return webhookId.startsWith(WEBHOOK_ID_PREFIX) ? [webhookId.slice(WEBHOOK_ID_PREFIX.length)] : [];
}

/** A query for the callbacks with these keys. The key of a fan-out also matches the callbacks that it made. */
async function withKeys(mongo: Mongo, keys: string[]): Promise<Query<StateDocument>> {
  const named = [...(await loadCallbacks(mongo, keys)).values()].filter(isAccepted);
  const fannedOut = named.flatMap(({ accepted, state }) => childKeys(accepted.request, state.endpoints));
  const callbacks = [...named, ...(await loadCallbacks(mongo, fannedOut)).values()];
  return { _id: { $in: callbacks.map(({ stateId }) => new ObjectId(stateId)) } };
}
