import type { Filter } from 'mongodb';
import type { RejectionReason } from '../../domain/callback/input.js';
import type { Mongo } from '../mongo.js';
import { type Page, pageFrom, type Paging, SEARCH_TIME_MS } from '../page.js';
import { type RejectionDocument, rejectionsOf, termOf } from '../collections/rejections.js';
import { searchedOrderNumber } from '../../domain/callback/order-number.js';

/** Newest first. `q` is an id, a reference, a Kafka key, or the order number in one of those. */
export async function searchRejections(
  mongo: Mongo,
  { tenant, reason, q, limit, cursor }: Paging & { tenant?: string; reason?: RejectionReason; q?: string },
): Promise<Page<RejectionDocument>> {
  const conditions: Filter<RejectionDocument>[] = [{ reason }];
  if (q !== undefined) {
    const format1 = { terms: null as never, $or: [{ id: q }, { reference: q }] };
    conditions.push({ $or: [{ terms: { $in: [termOf(q), searchedOrderNumber(q) ?? []].flat() } }, format1] });
  }
  // A record that could not be read has no tenant, and may be any tenant's.
  if (tenant !== undefined) conditions.push({ tenant: q === undefined ? tenant : { $in: [tenant, null as never] } });
  if (cursor !== undefined) {
    const [ms, eventId] = cursor.split('-');
    const at = new Date(Number(ms));
    conditions.push({ rejectedAt: { $lte: at }, $or: [{ rejectedAt: { $lt: at } }, { _id: { $lt: eventId } }] });
  }
  const found = await rejectionsOf(mongo)
    .find(
      { $and: conditions },
      {
        sort: { rejectedAt: -1, _id: -1 },
        limit: limit + 1,
        maxTimeMS: SEARCH_TIME_MS,
        hint: q === undefined ? undefined : { terms: 1 },
      },
    )
    .toArray();
  return pageFrom(found, limit, ({ rejectedAt, _id }) => `${rejectedAt.getTime()}-${_id}`);
}
