import { childKeys } from '../../domain/callback/ids.js';
import { requestsOf, type StateDocument, statesOf } from './documents.js';
import type { Mongo } from '../mongo.js';

/** Longer than any save can be on its way. */
const GRACE_MS = 60_000;
/** Keys in one query. MongoDB runs a query on one thread, so a larger sweep deletes its slices side by side. */
const SLICE = 2500;
/** This leaves most of the leader's connections to delivery. */
const MAX_SLICES = 32;
/** The pause after a sweep that found nothing, so that an idle service puts little load on MongoDB. */
const IDLE_MS = 10_000;
/** With one slice for each worker, this deletes up to 5,000 callbacks a second for each, more than it should end. */
const BUSY_EVERY_MS = 500;

/**
 * Deletes up to `limit` callbacks whose retention has run out, and returns how many it found. TTL indexes are not used,
 * as they would delete a request and its state at different times. The request is deleted first, so that after a crash
 * the state is found again.
 */
export async function sweep(mongo: Mongo, retentionMs: number, limit: number): Promise<number> {
  const now = await mongo.now();
  const projection = { key: 1, tenant: 1, id: 1, 'state.endpoints': 1 };
  const retired = await statesOf(mongo)
    .find({ retainedFrom: { $lt: new Date(now - retentionMs - GRACE_MS) } }, { projection, limit, batchSize: limit })
    .toArray();

  const kept = await keepParents(mongo, retired, now);
  const remove = async (doomed: StateDocument[]): Promise<void> => {
    const stateIds = { $in: doomed.map(({ _id }) => _id) };
    await requestsOf(mongo).deleteMany({ _id: { $in: doomed.map(({ key }) => key) }, stateId: stateIds });
    await statesOf(mongo).deleteMany({ _id: stateIds });
  };
  await Promise.all(Array.from(slices(retired.filter((document) => !kept.has(document))), remove));
  return retired.length;
}

/** Runs one sweep, of a size that grows with the number of workers. Returns when the next one should start. */
export async function sweepFor(workerCount: number, mongo: Mongo, retentionMs: number): Promise<number> {
  const startedAt = Date.now();
  const found = await sweep(mongo, retentionMs, SLICE * Math.min(workerCount, MAX_SLICES));
  return startedAt + (found === 0 ? IDLE_MS : BUSY_EVERY_MS);
}

/**
 * A fan-out's parent is what detects a repeat of its request, so it is kept until just after the last of its callbacks.
 */
async function keepParents(mongo: Mongo, retired: StateDocument[], now: number): Promise<Set<StateDocument>> {
  const lastEnds = new Map<StateDocument, number>();
  for (const children of slices(childrenOf(retired))) {
    const ends = await endsOf(
      mongo,
      children.map(({ key }) => key),
      now,
    );
    for (const { key, parent } of children) {
      const end = ends.get(key);
      if (end !== undefined) lastEnds.set(parent, Math.max(end, lastEnds.get(parent) ?? 0));
    }
  }
  const operations = Array.from(lastEnds, ([{ _id }, end]) => ({
    updateOne: { filter: { _id }, update: { $set: { retainedFrom: new Date(end + 1) } } },
  }));
  if (operations.length > 0) await statesOf(mongo).bulkWrite(operations, { ordered: false });
  return new Set(lastEnds.keys());
}

function* childrenOf(parents: StateDocument[]): Generator<{ key: string; parent: StateDocument }> {
  for (const parent of parents) {
    const { tenant = '', id = '', state } = parent;
    for (const key of childKeys({ tenant, id }, state?.endpoints)) yield { key, parent };
  }
}

/** For each of these callbacks that is stored: when it ended, or `now` if it is open. */
async function endsOf(mongo: Mongo, keys: string[], now: number): Promise<Map<string, number>> {
  const requests = await requestsOf(mongo)
    .find({ _id: { $in: keys } }, { projection: { stateId: 1 } })
    .toArray();
  if (requests.length === 0) return new Map();
  const states = await statesOf(mongo)
    .find({ _id: { $in: requests.map(({ stateId }) => stateId) } }, { projection: { key: 1, 'state.finishedAt': 1 } })
    .toArray();
  const ends = new Map(states.map(({ key, state }) => [key, state.finishedAt]));
  return new Map(requests.map(({ _id }) => [_id, ends.get(_id) ?? now]));
}

function* slices<Item>(items: Iterable<Item>): Generator<Item[]> {
  let slice: Item[] = [];
  for (const item of items) {
    if (slice.push(item) < SLICE) continue;
    yield slice;
    slice = [];
  }
  if (slice.length > 0) yield slice;
}
