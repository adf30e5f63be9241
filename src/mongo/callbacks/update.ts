import { type AnyBulkWriteOperation, type Document, ObjectId } from 'mongodb';
import type { Attempt } from '../../domain/callback/attempt.js';
import { type Callback, isParent, type State } from '../../domain/callback/callback.js';
import type { SaveResult } from '../../domain/ports.js';
import { FORMAT, LOGGED_ATTEMPTS, type Lookups, lookupsOf, type StateDocument, statesOf } from './documents.js';
import type { Mongo } from '../mongo.js';

/**
 * Half of an update's cost in MongoDB is for its statement, so updates of the same shape share one. This many stay far
 * below a statement's limit of 16 MB.
 */
const MAX_IN_STATEMENT = 64;

/** Replace `callback.state` with `next`. */
export interface Update {
  callback: Callback;
  next: State;
  attempt?: Attempt;
  token: number;
}

/** What the updates of one statement have in common. */
interface Shape {
  logsAttempt: boolean;
  hadEnded: boolean;
  /** The lookups that the new state no longer has. */
  removed: (keyof Lookups)[];
}

interface Statement {
  shape: Shape;
  updates: Update[];
}

/**
 * Saves each state if its version is unchanged. It is safe to repeat after a lost reply, as the tokens say which saves
 * were applied.
 */
export async function updateStates(mongo: Mongo, updates: Update[], retentionMs: number): Promise<SaveResult[]> {
  const states = statesOf(mongo);
  // A router would send a statement for several documents to every shard.
  const statements = statementsOf(updates, (await mongo.isRouter()) ? 1 : MAX_IN_STATEMENT);
  const operations = statements.map((statement) => operationFor(statement, retentionMs));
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

/** Groups the updates by shape. A statement changes a document only once, so it never has two for one callback. */
function statementsOf(updates: Update[], maxSize: number): Statement[] {
  const statements: Statement[] = [];
  const latest = new Map<string, Statement>();
  for (const update of updates) {
    const { stateId } = update.callback;
    const shape = shapeOf(update);
    // A fan-out's parent lists all of its endpoints, which can make it too large to share a statement.
    const group = isParent(update.next) ? stateId : Object.values(shape).join();
    const others = latest.get(group)?.updates;
    if (others && others.length < maxSize && others.every(({ callback }) => callback.stateId !== stateId)) {
      others.push(update);
    } else {
      const statement = { shape, updates: [update] };
      statements.push(statement);
      latest.set(group, statement);
    }
  }
  return statements;
}

function shapeOf({ callback: { accepted, state }, next, attempt }: Update): Shape {
  const [before, after] = [lookupsOf(accepted, state), lookupsOf(accepted, next)];
  const names = Object.keys(before) as (keyof Lookups)[];
  return {
    logsAttempt: attempt !== undefined,
    hadEnded: state.finishedAt !== undefined,
    removed: names.filter((name) => before[name] !== undefined && after[name] === undefined),
  };
}

/**
 * The statement carries a list of changes, and each document picks its own by the position of its `_id`. The version is
 * checked in the pipeline and not in the filter, since a filter on one `_id` alone skips MongoDB's query planner.
 */
function operationFor({ shape, updates }: Statement, retentionMs: number): AnyBulkWriteOperation<StateDocument> {
  const ids = updates.map(({ callback }) => new ObjectId(callback.stateId));
  const changes = updates.map(({ callback: { accepted, state }, next, attempt, token }) => ({
    version: state.version,
    fields: { state: next, token, ...lookupsOf(accepted, next) },
    attempt,
  }));
  const change = { $arrayElemAt: [{ $literal: changes }, { $indexOfArray: [ids, '$_id'] }] };

  let mayChange: Document = { $eq: ['$state.version', '$$change.version'] };
  // The sweep relies on this: what it is about to delete can't be reopened.
  if (shape.hadEnded) {
    mayChange = { $and: [mayChange, { $gt: ['$retainedFrom', { $subtract: ['$$NOW', retentionMs] }] }] };
  }
  const longerLog = { $slice: [{ $concatArrays: ['$log', ['$$change.attempt']] }, -LOGGED_ATTEMPTS] };
  const computed = { format: { $max: ['$format', FORMAT] }, log: shape.logsAttempt ? longerLog : undefined };
  const changed = { $mergeObjects: ['$$ROOT', '$$change.fields', computed] };
  const update: Document[] = [
    { $replaceWith: { $let: { vars: { change }, in: { $cond: [mayChange, changed, '$$ROOT'] } } } },
  ];

  if (shape.removed.length > 0) {
    const wasChanged = { $in: ['$token', updates.map(({ token }) => token)] };
    const removals = shape.removed.map((name) => [name, { $cond: [wasChanged, '$$REMOVE', `$${name}`] }]);
    update.push({ $set: Object.fromEntries(removals) });
  }
  return ids.length === 1
    ? { updateOne: { filter: { _id: ids[0] }, update } }
    : { updateMany: { filter: { _id: { $in: ids } }, update } };
}
