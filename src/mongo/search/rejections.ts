import type { Filter } from 'mongodb';
import type { RejectionReason } from '../../domain/callback/input.js';
import type { Mongo } from '../mongo.js';
import { type Page, pageFrom, type Paging, SEARCH_TIME_MS } from '../page.js';
import { type RejectionDocument, rejectionsOf } from '../collections/rejections.js';

/** Newest first. `q` is an id or a reference. */
export async function searchRejections(
  mongo: Mongo,
  { tenant, reason, q, limit, cursor }: Paging & { tenant?: string; reason?: RejectionReason; q?: string },
): Promise<Page<RejectionDocument>> {
  const conditions: Filter<RejectionDocument>[] = [{ tenant, reason }];
  if (q !== undefined) conditions.push({ $or: [{ id: q }, { reference: q }] });
  if (cursor !== undefined) {
    const [ms, eventId] = cursor.split('-');
    const at = new Date(Number(ms));
    conditions.push({ rejectedAt: { $lte: at }, $or: [{ rejectedAt: { $lt: at } }, { _id: { $lt: eventId } }] });
  }
  const found = await rejectionsOf(mongo)
    .find({ $and: conditions }, { sort: { rejectedAt: -1, _id: -1 }, limit: limit + 1, maxTimeMS: SEARCH_TIME_MS })
    .toArray();
  return pageFrom(found, limit, ({ rejectedAt, _id }) => `${rejectedAt.getTime()}-${_id}`);
}
