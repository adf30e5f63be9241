import { type AnyBulkWriteOperation, type Filter, ObjectId } from 'mongodb';
import type { Attempt } from '../../domain/callback/attempt.js';
import type { Callback, State } from '../../domain/callback/callback.js';
import type { SaveResult } from '../../domain/ports.js';
import { FORMAT, LOGGED_ATTEMPTS, lookupsOf, type StateDocument, statesOf } from './documents.js';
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
  const { matchedCount } = await states.bulkWrite(operations, { ordered: false });
  if (matchedCount === updates.length) return updates.map(() => 'saved');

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

function operationFor(update: Update, retentionMs: number): AnyBulkWriteOperation<StateDocument> {
  const { callback, next, attempt, token } = update;
  const filter: Filter<StateDocument> = {
    _id: new ObjectId(callback.stateId),
    'state.version': callback.state.version,
  };
  // The sweep relies on this: what it is about to delete can't be reopened.
  if (callback.state.finishedAt !== undefined) {
    filter.$expr = { $gt: ['$retainedFrom', { $subtract: ['$$NOW', retentionMs] }] };
  }

  const lookups = lookupsOf(callback.accepted, next);
  const $unset: Record<string, true> = {};
  for (const [name, value] of Object.entries(lookups)) if (value === undefined) $unset[name] = true;
  const $set = { state: next, token, ...lookups };
  return {
    updateOne: { filter, update: { $set, $unset, $max: { format: FORMAT }, $push: attempt && logging(attempt) } },
  };
}

export function logging(attempt: Attempt): { log: { $each: Attempt[]; $slice: number } } {
  return { log: { $each: [attempt], $slice: -LOGGED_ATTEMPTS } };
}
