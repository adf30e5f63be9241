import { type AnyBulkWriteOperation, ObjectId } from 'mongodb';
import { type AcceptedCallback, isAccepted, isOpen } from '../../domain/callback/callback.js';
import { childKeys, keyOf, requestIdOf } from '../../domain/callback/ids.js';
import { erasedAccepted, erasedState } from '../../domain/erasure/erased-callback.js';
import { eraseRejectionsOf } from '../erasure/rejections.js';
import { eraseFromReplays } from '../erasure/replays.js';
import { contentOf, type RequestDocument, requestsOf, type StateDocument, statesOf } from './documents.js';
import { loadFamily } from './history.js';
import { loadCallbacks } from './load.js';
import type { Mongo } from '../mongo.js';

const SIBLINGS_AT_ONCE = 50;

/** Cuts the URL of each logged attempt down to its scheme and host, which are the pattern's two groups. */
const ORIGIN_PARTS = { $regexFind: { input: '$$this.url', regex: '^([^/]*//)(?:[^/?#]*@)?([^/?#]*)' } };
const JOINED = { $concat: [0, 1].map((group) => ({ $arrayElemAt: ['$$parts.captures', group] })) };
const ORIGIN = { $let: { vars: { parts: ORIGIN_PARTS }, in: { $ifNull: [JOINED, ''] } } };
const LOG_WITH_ORIGINS = { $map: { input: '$log', in: { $mergeObjects: ['$$this', { url: ORIGIN }] } } };

/** Erases an ended callback, or a fan-out with all its callbacks. If it fails half-way, calling it again finishes it. */
export async function erase(mongo: Mongo, key: string): Promise<'erased' | 'open' | 'missing'> {
  const family = await loadFamily(mongo, key);
  if (!family) return 'missing';
  const callbacks = [family.callback, ...family.children];
  if (callbacks.some(({ state }) => isOpen(state))) return 'open';
  return (await eraseEnded(mongo, callbacks)).length === 0 ? 'erased' : 'open';
}

/** Erases those of the callbacks that have ended, and returns the others. It is safe to repeat. */
export async function eraseEnded(mongo: Mongo, callbacks: AcceptedCallback[]): Promise<AcceptedCallback[]> {
  const { open, erased } = await eraseEach(mongo, callbacks);
  await eraseEach(mongo, await emptiedParents(mongo, erased));
  return open;
}

async function eraseEach(
  mongo: Mongo,
  callbacks: AcceptedCallback[],
): Promise<Record<'open' | 'erased', AcceptedCallback[]>> {
  const [open, erased]: [AcceptedCallback[], AcceptedCallback[]] = [[], []];
  for (let left = callbacks; ;) {
    open.push(...left.filter(({ state }) => isOpen(state)));
    const ended = left.filter(({ state }) => !isOpen(state));
    if (ended.length === 0) return { open, erased };

    // The order makes a repeat finish the work. The copies elsewhere are found by the request's reference, so they go
    // before the request. So does the state: once it says `erased`, nothing can send the request.
    await Promise.all([eraseRejectionsOf(mongo, ended), eraseFromReplays(mongo, ended)]);
    const marked = await eraseStates(mongo, ended);
    if (marked.size > 0) await requestsOf(mongo).bulkWrite([...marked].map(requestErasure), { ordered: false });
    erased.push(...marked);

    const changed = ended.filter((callback) => !marked.has(callback));
    const reloaded = await loadCallbacks(
      mongo,
      changed.map(({ key }) => key),
    );
    left = changed.flatMap(({ key, stateId }) => {
      const callback = reloaded.get(key);
      return callback?.stateId === stateId && isAccepted(callback) ? [callback] : [];
    });
  }
}

/** Returns the callbacks whose state is now erased. The others have been saved since they were loaded. */
async function eraseStates(mongo: Mongo, callbacks: AcceptedCallback[]): Promise<Set<AcceptedCallback>> {
  const operations = callbacks.map(({ stateId, state }): AnyBulkWriteOperation<StateDocument> => ({
    updateOne: {
      filter: { _id: new ObjectId(stateId), 'state.version': state.version },
      update: [
        {
          $set: { state: { $literal: erasedState(state) }, token: Math.random(), log: LOG_WITH_ORIGINS, blanked: true },
        },
        { $unset: ['reference', 'orderNumber', 'log.response', 'log.detail', 'log.location'] },
      ],
    },
  }));
  const { matchedCount } = await statesOf(mongo).bulkWrite(operations, { ordered: false });
  if (matchedCount === callbacks.length) return new Set(callbacks);

  const stateIds = callbacks.map(({ stateId }) => new ObjectId(stateId));
  const keys = new Set(await statesOf(mongo).distinct('key', { _id: { $in: stateIds }, blanked: true }));
  return new Set(callbacks.filter(({ key }) => keys.has(key)));
}

function requestErasure({ key, stateId, accepted, state }: AcceptedCallback): AnyBulkWriteOperation<RequestDocument> {
  return {
    updateOne: {
      filter: { _id: key, stateId: new ObjectId(stateId) },
      update: {
        $set: { first: erasedState(state), accepted: contentOf(erasedAccepted(accepted)).accepted },
        $unset: { body: true, largeBody: true },
      },
    },
  };
}

/** A fan-out's parent has a copy of its callbacks' content. This finds those whose callbacks have all been erased. */
async function emptiedParents(mongo: Mongo, erased: AcceptedCallback[]): Promise<AcceptedCallback[]> {
  const erasedKeys = new Set(erased.map(({ key }) => key));
  const keys = new Set(erased.map(({ accepted: { request } }) => keyOf(request.tenant, requestIdOf(request.id))));
  const parents = await loadCallbacks(
    mongo,
    [...keys].filter((key) => !erasedKeys.has(key)),
  );
  const emptied: AcceptedCallback[] = [];
  for (const parent of [...parents.values()].filter(isAccepted)) {
    const others = childKeys(parent.accepted.request, parent.state.endpoints).filter((key) => !erasedKeys.has(key));
    if (await areAllErased(mongo, others)) emptied.push(parent);
  }
  return emptied;
}

/** A fan-out may be thousands wide, so this stops at the first few that are not erased. */
async function areAllErased(mongo: Mongo, keys: string[]): Promise<boolean> {
  for (let start = 0; start < keys.length; start += SIBLINGS_AT_ONCE) {
    const callbacks = await loadCallbacks(mongo, keys.slice(start, start + SIBLINGS_AT_ONCE));
    if ([...callbacks.values()].some(({ state }) => !state.erased)) return false;
  }
  return true;
}
