import { childKeys } from '../callback/ids.js';
import { requestsOf, type StateDocument, statesOf } from './documents.js';
import { loadCallbacks } from './load.js';
import type { Mongo } from './mongo.js';

/** Longer than any save can be on its way. */
const GRACE_MS = 60_000;

/**
 * Deletes up to `limit` callbacks whose retention has run out, and returns how many it found. It stands in for two TTL
 * indexes, which could part a request from its state. The request goes first, so that a crash leaves what is found again.
 */
export async function sweep(mongo: Mongo, retentionMs: number, limit: number): Promise<number> {
  const now = await mongo.now();
  const projection = { key: 1, tenant: 1, id: 1, 'state.endpoints': 1 };
  const retired = await statesOf(mongo)
    .find({ retainedFrom: { $lt: new Date(now - retentionMs - GRACE_MS) } }, { projection, limit, batchSize: limit })
    .toArray();

  const kept = await keepParents(mongo, retired, now);
  const doomed = retired.filter((document) => !kept.has(document));
  if (doomed.length > 0) {
    const stateIds = { $in: doomed.map(({ _id }) => _id) };
    await requestsOf(mongo).deleteMany({ _id: { $in: doomed.map(({ key }) => key) }, stateId: stateIds });
    await statesOf(mongo).deleteMany({ _id: stateIds });
  }
  return retired.length;
}

/** A fan-out's parent dedupes for its callbacks, so it is put off until just after the last of them. */
async function keepParents(mongo: Mongo, retired: StateDocument[], now: number): Promise<Set<StateDocument>> {
  const keysOf = ({ tenant = '', id = '', state }: StateDocument): string[] =>
    childKeys({ tenant, id }, state?.endpoints);
  const children = await loadCallbacks(mongo, retired.flatMap(keysOf));

  const kept = new Set<StateDocument>();
  const operations = retired.flatMap((parent) => {
    const stored = keysOf(parent).flatMap((key) => children.get(key) ?? []);
    if (stored.length === 0) return [];
    kept.add(parent);
    const retainedFrom = new Date(1 + Math.max(...stored.map(({ state }) => state.finishedAt ?? now)));
    return { updateOne: { filter: { _id: parent._id }, update: { $set: { retainedFrom } } } };
  });
  if (operations.length > 0) await statesOf(mongo).bulkWrite(operations, { ordered: false });
  return kept;
}
