import type { Filter } from 'mongodb';
import type { AcceptedCallback } from '../../domain/callback/callback.js';
import type { CallbackFilter } from '../../domain/callback/filter.js';
import { requestIdOf } from '../../domain/callback/ids.js';
import { hasTerm, type RejectionDocument, rejectionsOf } from '../collections/rejections.js';
import type { Mongo } from '../mongo.js';

const NOT_ERASED = { erased: { $exists: false } };
/** A rejected record has no status, destination or end. So a filter with any other field matches none. */
const KNOWN_FIELDS = new Set(['tenant', 'id', 'reference', 'q', 'type', 'from', 'to', 'includeRemoved']);

/** Erases the rejected records that have the id or the reference of one of these callbacks. */
export async function eraseRejectionsOf(mongo: Mongo, callbacks: AcceptedCallback[]): Promise<void> {
  const namesByTenant = new Map<string, string[]>();
  for (const { accepted } of callbacks) {
    const { tenant, id, reference = id } = accepted.request;
    if (!namesByTenant.has(tenant)) namesByTenant.set(tenant, []);
    namesByTenant.get(tenant)!.push(id, requestIdOf(id), reference);
  }
  const $or = Array.from(namesByTenant, ([tenant, names]) => named(tenant, names, ['id', 'reference']));
  await eraseWhere(mongo, { $and: [hasTerm([...namesByTenant.values()].flat()), { $or }] });
}

export async function countMatchingRejections(mongo: Mongo, filter: CallbackFilter): Promise<number> {
  const query = queryOf(filter);
  return query ? rejectionsOf(mongo).countDocuments({ ...query, ...NOT_ERASED }) : 0;
}

export async function eraseMatchingRejections(mongo: Mongo, filter: CallbackFilter): Promise<void> {
  const query = queryOf(filter);
  if (query) await eraseWhere(mongo, query);
}

function queryOf(filter: CallbackFilter): Filter<RejectionDocument> | undefined {
  if (Object.entries(filter).some(([name, value]) => value !== undefined && !KNOWN_FIELDS.has(name))) return undefined;
  const { tenant, id, reference, q, type, from, to } = filter;
  const byName = (name: string | undefined, fields: string[]): Filter<RejectionDocument>[] =>
    name === undefined ? [] : [hasTerm([name]), named(tenant, [name], fields)];
  const names = [...byName(id, ['id']), ...byName(reference, ['reference']), ...byName(q, ['id', 'reference'])];
  return { $and: [{ type, timestamp: { $gte: from ?? 0, $lt: to } }, ...(names.length > 0 ? names : [{ tenant }])] };
}

/** A record that could not be read has no tenant, and is known only by its Kafka key. */
function named(tenant: string | undefined, names: string[], fields: string[]): Filter<RejectionDocument> {
  const byField = fields.map((field) => ({ tenant, [field]: { $in: names } }));
  return { $or: [...byField, { tenant: tenant && { $in: [tenant, null as never] }, key: { $in: names } }] };
}

/** The document itself stays, since it keeps the record rejected if that is read again. */
async function eraseWhere(mongo: Mongo, query: Filter<RejectionDocument>): Promise<void> {
  const terms = { $cond: [{ $ifNull: ['$id', false] }, [{ $toLower: '$id' }], []] };
  await rejectionsOf(mongo).updateMany({ ...query, ...NOT_ERASED }, [
    { $set: { erased: true, message: 'what was wrong with it has been erased', terms } },
    { $unset: ['reference', 'key'] },
  ]);
}
