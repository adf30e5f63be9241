import type { AnyBulkWriteOperation, ObjectId } from 'mongodb';
import { storedHash } from '../../domain/callback/content-hash.js';
import { hasCredentials, sealAccepted, type Sealer, sealUrl } from '../../domain/secrets/credentials.js';
import { maskUrl } from '../../domain/secrets/mask.js';
import {
  callbackOf,
  contentOf,
  type RequestDocument,
  requestsOf,
  type StateDocument,
  statesOf,
} from '../callbacks/documents.js';
import { addLookups, LOOKUP_SOURCES } from './format-1-lookups.js';
import { migrationsOf } from './format-1.js';
import type { Mongo } from '../mongo.js';

const PAGE_SIZE = 1000;
const PROGRESS = { _id: 'credentials of format 1' };
/** A URL with none of these characters holds no secret. */
const MAY_HOLD_SECRET = /[?#@]/;

/**
 * Format 1 stored credentials in the clear. This encrypts those of the next page of callbacks, and returns true once
 * there are no more. It is safe to repeat, and to run beside the engine.
 */
export async function sealFormat1(mongo: Mongo, sealer: Sealer): Promise<boolean> {
  const progress = await migrationsOf(mongo).findOne(PROGRESS);
  if (progress?.doneAt) return true;
  const projection = {
    format: 1,
    stateId: 1,
    'accepted.request.url': 1,
    'accepted.request.headers': 1,
    ...LOOKUP_SOURCES,
  };
  const page = await requestsOf(mongo)
    .find(
      { _id: { $gt: progress?.after ?? '' } },
      { sort: { _id: 1 }, limit: PAGE_SIZE, batchSize: PAGE_SIZE, projection },
    )
    .toArray();

  const old = page.filter(({ format }) => format === 1);
  const keys = old.flatMap(({ _id, accepted }) => {
    const { url, headers = [] } = accepted?.request ?? {};
    return hasCredentials({ url, headers: Object.fromEntries(headers) }) ? [_id] : [];
  });
  await sealRequests(mongo, keys, sealer);
  await sealStates(
    mongo,
    old.map(({ stateId }) => stateId),
    sealer,
  );
  // This pass reads every request anyway, which saves the search's new fields a pass of their own.
  await addLookups(mongo, old);

  const isDone = page.length < PAGE_SIZE;
  const update = isDone ? ({ $currentDate: { doneAt: true } } as const) : { $max: { after: page.at(-1)!._id } };
  await migrationsOf(mongo).updateOne(PROGRESS, update, { upsert: true });
  return isDone;
}

async function sealRequests(mongo: Mongo, keys: string[], sealer: Sealer): Promise<void> {
  const unencrypted = { 'accepted.sealed': { $exists: false }, 'first.erased': { $exists: false } };
  const operations: AnyBulkWriteOperation<RequestDocument>[] = [];
  for await (const document of requestsOf(mongo).find({ _id: { $in: keys }, ...unencrypted })) {
    const { _id, stateId, first } = document;
    const clear = callbackOf(document, first).accepted;
    if (!clear) continue;
    // The old hash covers the credentials, so a password could be guessed against it.
    const { accepted } = contentOf(sealAccepted({ ...clear, hash: storedHash(clear.request) }, _id, sealer));
    operations.push({ updateOne: { filter: { _id, stateId, ...unencrypted }, update: { $set: { accepted } } } });
  }
  if (operations.length > 0) await requestsOf(mongo).bulkWrite(operations, { ordered: false });
}

/**
 * Encrypts the URL that an operator has set on a callback, and masks the credentials in the URLs of its logged
 * attempts.
 */
async function sealStates(mongo: Mongo, stateIds: ObjectId[], sealer: Sealer): Promise<void> {
  const candidates = {
    _id: { $in: stateIds },
    $or: [{ 'state.url': MAY_HOLD_SECRET }, { 'log.url': MAY_HOLD_SECRET }],
  };
  const projection = { key: 1, 'state.url': 1, 'log.url': 1 };
  const operations: AnyBulkWriteOperation<StateDocument>[] = [];
  for await (const { _id, key, state, log } of statesOf(mongo).find(candidates, { projection })) {
    const { url, sealedUrl } = sealUrl(state, key, sealer);
    if (sealedUrl) {
      const update = { $set: { 'state.url': url, 'state.sealedUrl': sealedUrl } };
      operations.push({ updateOne: { filter: { _id, 'state.url': state.url }, update } });
    }
    for (const logged of new Set(log.map((attempt) => attempt.url))) {
      if (maskUrl(logged) === logged) continue;
      const update = { $set: { 'log.$[same].url': maskUrl(logged) } };
      operations.push({ updateOne: { filter: { _id }, update, arrayFilters: [{ 'same.url': logged }] } });
    }
  }
  if (operations.length > 0) await statesOf(mongo).bulkWrite(operations, { ordered: false });
}
