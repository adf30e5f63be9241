import type { AnyBulkWriteOperation, Collection, Document } from 'mongodb';
import { requestOwner, type Sealer, urlOwner } from '../../domain/secrets/credentials.js';
import { requestsOf, statesOf } from './documents.js';
import type { Mongo } from '../mongo.js';
import { SEARCH_TIME_MS } from '../page.js';
import { registrationsOf } from '../tenants/documents.js';

const PAGE = 500;
const SEALED_WITH = 'accepted.sealedWith';
const SEALED_URL = 'state.sealedUrl';
const ANY_TEXT = { $gte: '' };

/** Partial, so that a callback with no credentials is in neither. */
export async function prepareKeyRotation(mongo: Mongo): Promise<void> {
  await requestsOf(mongo).createIndex({ [SEALED_WITH]: 1 }, { partialFilterExpression: { [SEALED_WITH]: ANY_TEXT } });
  await statesOf(mongo).createIndex({ [SEALED_URL]: 1 }, { partialFilterExpression: { [SEALED_URL]: ANY_TEXT } });
}

/**
 * Encrypts anew whatever of a callback is under an older key, and says how many texts that was. Each update is
 * conditional on the old text, so it undoes no save and no erasure.
 */
export async function resealCallbacks(mongo: Mongo, sealer: Sealer): Promise<number> {
  const again = (sealed: string, owner: string): string | undefined => {
    const text = sealer.open(sealed, owner);
    return text && sealer.seal(text, owner);
  };
  let moved = 0;
  for (const prefix of sealer.olderPrefixes) {
    const requests = requestsOf(mongo).find({ [SEALED_WITH]: prefix }, { projection: { 'accepted.sealed': 1 } });
    moved += await updateEach(requestsOf(mongo), requests, ({ _id, accepted }) => {
      const sealed = again(accepted!.sealed!, requestOwner(_id));
      const update = { $set: { 'accepted.sealed': sealed, [SEALED_WITH]: sealer.prefix } };
      return sealed ? { updateOne: { filter: { _id, 'accepted.sealed': accepted!.sealed }, update } } : undefined;
    });

    const withPrefix = { [SEALED_URL]: { $gte: prefix, $lt: `${prefix}~` } };
    const states = statesOf(mongo).find(withPrefix, { projection: { key: 1, [SEALED_URL]: 1 } });
    moved += await updateEach(statesOf(mongo), states, ({ _id, key, state }) => {
      const sealed = again(state.sealedUrl!, urlOwner(key));
      const update = { $set: { [SEALED_URL]: sealed } };
      return sealed ? { updateOne: { filter: { _id, [SEALED_URL]: state.sealedUrl }, update } } : undefined;
    });
  }
  return moved;
}

/** The prefixes of the keys that tenants' and callbacks' secrets are under. Every prefix has the same `length`. */
export async function prefixesInUse(mongo: Mongo, length: number): Promise<string[]> {
  const options = { maxTimeMS: SEARCH_TIME_MS };
  const prefixesOf = <Stored extends Document>(collection: Collection<Stored>, field: string): Promise<string[]> =>
    collection
      .aggregate(
        [{ $match: { [field]: ANY_TEXT } }, { $group: { _id: { $substrBytes: [`$${field}`, 0, length] } } }],
        options,
      )
      .map(({ _id }) => _id as string)
      .toArray();
  const found = await Promise.all([
    requestsOf(mongo).distinct(SEALED_WITH, { [SEALED_WITH]: ANY_TEXT }, options) as Promise<string[]>,
    prefixesOf(statesOf(mongo), SEALED_URL),
    prefixesOf(registrationsOf(mongo), 'sealed'),
  ]);
  return [...new Set(found.flat())];
}

async function updateEach<Stored extends Document, Found>(
  collection: Collection<Stored>,
  documents: AsyncIterable<Found>,
  operationFor: (document: Found) => AnyBulkWriteOperation<Stored> | undefined,
): Promise<number> {
  const operations: AnyBulkWriteOperation<Stored>[] = [];
  let modified = 0;
  const flush = async (): Promise<void> => {
    if (operations.length > 0)
      modified += (await collection.bulkWrite(operations.splice(0), { ordered: false })).modifiedCount;
  };
  for await (const document of documents) {
    const operation = operationFor(document);
    if (operation && operations.push(operation) === PAGE) await flush();
  }
  await flush();
  return modified;
}
