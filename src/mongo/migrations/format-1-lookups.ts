import type { AnyBulkWriteOperation } from 'mongodb';
import { orderNumberIn } from '../../domain/callback/order-number.js';
import { type RequestDocument, type StateDocument, statesOf } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';

/** The fields of a request that `addLookups` reads. */
export const LOOKUP_SOURCES = {
  'accepted.request.endpoint': 1,
  'accepted.request.reference': 1,
  'accepted.request.expiresAt': 1,
};

/** Gives the states of these requests the fields that searches use, and that format 1 did not store. */
export async function addLookups(mongo: Mongo, requests: RequestDocument[]): Promise<void> {
  const operations = requests.flatMap(({ stateId, accepted }): AnyBulkWriteOperation<StateDocument>[] => {
    const { endpoint, reference, expiresAt } = accepted?.request ?? {};
    const $set = { endpoint, orderNumber: orderNumberIn(reference), expiresAt };
    if (Object.values($set).every((value) => value === undefined)) return [];
    // The condition keeps the order number from returning to a callback that has just been erased.
    return [{ updateOne: { filter: { _id: stateId, reference }, update: { $set } } }];
  });
  if (operations.length > 0) await statesOf(mongo).bulkWrite(operations, { ordered: false });
}
