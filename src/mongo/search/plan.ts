import { type Filter as Query, ObjectId } from 'mongodb';
import { ENDED_STATUSES, isAccepted, OPEN_STATUSES } from '../../domain/callback/callback.js';
import { type CallbackFilter, visibleHostPattern } from '../../domain/callback/filter.js';
import { childKeys, keyOf, WEBHOOK_ID_PREFIX } from '../../domain/callback/ids.js';
import { orderNumberIn } from '../../domain/callback/order-number.js';
import { type StateDocument, statesOf } from '../callbacks/documents.js';
import { loadCallbacks } from '../callbacks/load.js';
import type { Mongo } from '../mongo.js';
import { stateIdAt } from '../callbacks/state-id.js';
import { sinceRemoval } from '../tenants/since-removal.js';
import { bestIndex, type IndexKey, SEARCH_INDEXES } from './indexes.js';

const EVERY_STATUS = [...OPEN_STATUSES, ...ENDED_STATUSES];
export const BY_ID = { _id: 1 } as const;
/** How many of the newest callbacks show how ids are written, and how many ways of writing them are tried. */
const ID_SAMPLE = { callbacks: 200, prefixes: 3 };

/**
 * A query with the index to use. Without a hint, MongoDB often scans `_id` to avoid a sort, past a million documents
 * that don't match.
 */
export interface Branch {
  query: Query<StateDocument>;
  hint: IndexKey;
}

/**
 * Returns queries that together find the states that match `filter`, apart from its `replay`. They may overlap. With
 * `orderNumber`, `q` also matches the references and ids that have this number.
 */
export async function planSearch(mongo: Mongo, filter: CallbackFilter, orderNumber?: string): Promise<Branch[]> {
  const { id, webhookId, q, tenant } = filter;
  const query = await queryOf(mongo, filter);
  const keys = id === undefined ? undefined : await keysOfIds(mongo, [id], tenant);
  const named =
    webhookId === undefined ? keys : keysOfWebhookId(webhookId).filter((key) => keys?.includes(key) ?? true);
  const byKey = named && (await withKeys(mongo, named));
  const boundary = await sinceRemoval(mongo, filter);
  const narrowed = (...more: Query<StateDocument>[]): Query<StateDocument> => ({
    $and: [query, ...(boundary ? [boundary] : []), ...(byKey ? [byKey] : []), ...more],
  });

  if (q === undefined) return [{ query: narrowed(), hint: byKey ? BY_ID : await bestIndex(mongo, query) }];
  const ids = [q, ...(orderNumber === undefined ? [] : await idsEndingIn(mongo, q.replace('#', ''), tenant))];
  const qAsKey = await withKeys(mongo, [...keysOfWebhookId(q), ...(await keysOfIds(mongo, ids, tenant))]);
  const inReference = [withReference(q), ...(orderNumber ? [{ orderNumber, reference: { $exists: true } }] : [])];
  return [
    { query: narrowed(qAsKey), hint: BY_ID },
    ...inReference.map((condition) => ({ query: narrowed(condition), hint: SEARCH_INDEXES.reference })),
  ];
}

/** The reference's index starts with the order number, which a state of format 1 lacks until it is migrated. */
export function withReference(reference: string): Query<StateDocument> {
  return { orderNumber: { $in: [orderNumberIn(reference) ?? null, null] as string[] }, reference };
}

/** The driver leaves out the fields that are `undefined`. */
async function queryOf(mongo: Mongo, filter: CallbackFilter): Promise<Query<StateDocument>> {
  const { tenant, reference, type, endpoint, status = EVERY_STATUS, from, to, urlHost, visibleHosts } = filter;
  const hosts = await hostsOf(mongo, filter);
  return {
    tenant,
    ...(reference !== undefined && withReference(reference)),
    type,
    endpoint,
    'state.host': hosts && { $in: hosts },
    status: { $in: status },
    _id: { $gte: stateIdAt(from ?? 0), $lt: to === undefined ? undefined : stateIdAt(to) },
    retainedFrom: endedSpan(filter),
    $nor: urlHost === undefined ? undefined : [{ endpoint: { $exists: true } }],
    $or: visibleHosts && [{ endpoint: { $exists: true } }, atOneOf(visibleHosts)],
  };
}

/** A callback that an operator has sent elsewhere for one round matches only if its own host does too. */
function atOneOf(hosts: readonly string[]): Query<StateDocument> {
  const pattern = visibleHostPattern(hosts);
  return { 'state.host': pattern, 'state.ownHost': { $in: [pattern, null] } };
}

/** The retention of a listed callback counts from its end, so `retainedFrom` is that time. */
function endedSpan({ endedFrom, endedTo }: CallbackFilter): Query<StateDocument>['retainedFrom'] {
  if (endedFrom === undefined && endedTo === undefined) return undefined;
  return { $gte: new Date(endedFrom ?? 0), $lt: endedTo === undefined ? undefined : new Date(endedTo) };
}

async function hostsOf(mongo: Mongo, { host, urlHost }: CallbackFilter): Promise<string[] | undefined> {
  const hosts = host === undefined ? undefined : await withEveryPort(mongo, host);
  return urlHost === undefined ? hosts : [urlHost].filter((it) => hosts?.includes(it) ?? true);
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

/** Ids have no index. So this puts `digits` after the prefixes that the newest ids have, such as `pay-`. */
async function idsEndingIn(mongo: Mongo, digits: string, tenant: string | undefined): Promise<string[]> {
  const hint = tenant === undefined ? SEARCH_INDEXES.status : SEARCH_INDEXES.tenant;
  const options = { hint, sort: { _id: -1 }, limit: ID_SAMPLE.callbacks, projection: { id: 1 } } as const;
  const newest = await statesOf(mongo)
    .find({ tenant, status: { $in: EVERY_STATUS } }, options)
    .toArray();
  const prefixes = new Set(newest.flatMap(({ id = '' }) => /^\D+(?=\d+(?:~|$))/.exec(id) ?? []));
  return [...prefixes].slice(0, ID_SAMPLE.prefixes).map((prefix) => prefix + digits);
}

/**
 * The keys that callbacks with these ids could have. With no tenant given, an id has one for each tenant that has
 * callbacks.
 */
async function keysOfIds(mongo: Mongo, ids: string[], tenant: string | undefined): Promise<string[]> {
  const tenants = tenant === undefined ? await statesOf(mongo).distinct('tenant') : [tenant];
  return tenants.flatMap((name) => (typeof name === 'string' ? ids.map((id) => keyOf(name, id)) : []));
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
