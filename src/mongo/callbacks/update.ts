import { type AnyBulkWriteOperation, type Document, ObjectId } from 'mongodb';
import type { Attempt } from '../../domain/callback/attempt.js';
import type { Callback, State } from '../../domain/callback/callback.js';
import type { SaveResult } from '../../domain/ports.js';
import { FORMAT, LOGGED_ATTEMPTS, type Lookups, lookupsOf, type StateDocument, statesOf } from './documents.js';
import type { Mongo } from '../mongo.js';

/** Replace `callback.state` with `next`. */
export interface Update {
  callback: Callback;
  next: State;
  attempt?: Attempt;
  token: number;
}

/**
 * Saves each state if its version is unchanged. It is safe to repeat after a lost reply, as the tokens say which saves
 * were applied.
 */
export async function updateStates(mongo: Mongo, updates: Update[], retentionMs: number): Promise<SaveResult[]> {
  const states = statesOf(mongo);
  const operations = updates.map((update) => operationFor(update, retentionMs));
  const { modifiedCount } = await states.bulkWrite(operations, { ordered: false });
  if (modifiedCount === updates.length) return updates.map(() => 'saved');

  const found = await states
    .find({ _id: { $in: updates.map(({ callback }) => new ObjectId(callback.stateId)) } })
    .project<Pick<StateDocument, '_id' | 'token' | 'state'>>({ token: 1, 'state.version': 1 })
    .toArray();
  const byId = new Map(found.map((document) => [document._id.toHexString(), document]));
  return updates.map(({ callback, token }) => {
    const document = byId.get(callback.stateId);
    if (document?.token === token) return 'saved';
    const unchanged = document?.state.version === callback.state.version;
    return unchanged && callback.state.finishedAt !== undefined ? 'retired' : 'lost';
  });
}

/**
 * The version is checked in the update's pipeline, and not in its filter. A filter on `_id` alone skips MongoDB's query
 * planner, which would otherwise take a quarter of the update's time.
 */
function operationFor(update: Update, retentionMs: number): AnyBulkWriteOperation<StateDocument> {
  const { callback, next, attempt, token } = update;
  const { accepted, state } = callback;
  let mayChange: Document = { $eq: ['$state.version', state.version] };
  // The sweep relies on this: what it is about to delete can't be reopened.
  if (state.finishedAt !== undefined) {
    mayChange = { $and: [mayChange, { $gt: ['$retainedFrom', { $subtract: ['$$NOW', retentionMs] }] }] };
  }

  const lookups = lookupsOf(accepted, next);
  const values = { $literal: { state: next, token, ...lookups } };
  const log = attempt && { $slice: [{ $concatArrays: ['$log', { $literal: [attempt] }] }, -LOGGED_ATTEMPTS] };
  const changed = { $mergeObjects: ['$$ROOT', values, { format: { $max: ['$format', FORMAT] }, log }] };
  const pipeline: Document[] = [{ $replaceWith: { $cond: [mayChange, changed, '$$ROOT'] } }];

  const before = lookupsOf(accepted, state);
  const gone = (Object.keys(before) as (keyof Lookups)[]).filter(
    (name) => before[name] !== undefined && lookups[name] === undefined,
  );
  const removal = (name: string): Document => ({ $cond: [{ $eq: ['$token', token] }, '$$REMOVE', `$${name}`] });
  if (gone.length > 0) pipeline.push({ $set: Object.fromEntries(gone.map((name) => [name, removal(name)])) });
  return { updateOne: { filter: { _id: new ObjectId(callback.stateId) }, update: pipeline } };
}
