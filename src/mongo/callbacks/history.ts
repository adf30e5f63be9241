import { ObjectId } from 'mongodb';
import type { Attempt } from '../../domain/callback/attempt.js';
import { type AcceptedCallback, isAccepted } from '../../domain/callback/callback.js';
import { childKeys } from '../../domain/callback/ids.js';
import { bodyOf, requestsOf, statesOf } from './documents.js';
import { loadCallbacks } from './load.js';
import type { Mongo } from '../mongo.js';

export interface CallbackFamily {
  callback: AcceptedCallback;
  /** Those of a fan-out's callbacks that have been stored so far. */
  children: AcceptedCallback[];
}

/** All that is kept of a callback: its body whatever the size, and its attempts. */
export interface CallbackHistory extends CallbackFamily {
  log: Attempt[];
}

export async function loadFamily(mongo: Mongo, key: string): Promise<CallbackFamily | undefined> {
  const callback = (await loadCallbacks(mongo, [key])).get(key);
  if (!callback || !isAccepted(callback)) return undefined;
  const keys = childKeys(callback.accepted.request, callback.state.endpoints);
  const stored = await loadCallbacks(mongo, keys);
  return { callback, children: keys.flatMap((child) => stored.get(child) ?? []).filter(isAccepted) };
}

export async function loadHistory(mongo: Mongo, key: string): Promise<CallbackHistory | undefined> {
  const family = await loadFamily(mongo, key);
  if (!family) return undefined;
  const { stateId, accepted } = family.callback;
  // The state is read again with the log, so that the two agree.
  const stored = await statesOf(mongo).findOne({ _id: new ObjectId(stateId) }, { projection: { state: 1, log: 1 } });
  if (!stored) return undefined;
  if (accepted.bodyBytes > 0 && !accepted.request.body) {
    const document = await requestsOf(mongo).findOne({ _id: key }, { projection: { largeBody: 1 } });
    accepted.request.body = bodyOf(document ?? {});
  }
  return { callback: { ...family.callback, state: stored.state }, children: family.children, log: stored.log };
}
