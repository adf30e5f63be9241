import { ObjectId } from 'mongodb';
import { type AcceptedCallback, isOpen } from '../../domain/callback/callback.js';
import { requestsOf, statesOf } from './documents.js';
import { loadFamily } from './history.js';
import type { Mongo } from '../mongo.js';

/**
 * Erases an ended callback's body, headers, credentials, query and replies, and those of a fan-out's callbacks with their parent's.
 * What its outcome holds stays. If it fails half-way, calling it again finishes it.
 */
export async function erase(mongo: Mongo, key: string): Promise<'erased' | 'open' | 'missing'> {
  for (;;) {
    const family = await loadFamily(mongo, key);
    if (!family) return 'missing';
    const callbacks = [family.callback, ...family.children];
    if (callbacks.some(({ state }) => isOpen(state))) return 'open';
    const erased = await Promise.all(callbacks.map((callback) => eraseOne(mongo, callback)));
    if (erased.every(Boolean)) return 'erased';
  }
}

/** The state first: once it says `erased`, nothing can send the request that is about to be blanked. */
async function eraseOne(mongo: Mongo, { key, stateId, accepted, state }: AcceptedCallback): Promise<boolean> {
  const _id = new ObjectId(stateId);
  const next = {
    ...state,
    version: state.version + 1,
    erased: true as const,
    url: bare(state.url),
    sealedUrl: undefined,
  };
  const url = { $first: { $split: ['$$this.url', '?'] } };
  const log = { $map: { input: '$log', in: { $mergeObjects: ['$$this', { url }] } } };
  const { matchedCount } = await statesOf(mongo).updateOne({ _id, 'state.version': state.version }, [
    { $set: { state: { $literal: next }, token: Math.random(), log } },
    { $unset: ['log.response', 'log.detail', 'log.location'] },
  ]);
  if (matchedCount === 0) return false;

  await requestsOf(mongo).updateOne(
    { _id: key, stateId: _id },
    {
      $set: { first: next, 'accepted.bodyBytes': 0, 'accepted.request.url': bare(accepted.request.url) },
      $unset: {
        body: true,
        largeBody: true,
        'accepted.request.form': true,
        'accepted.request.headers': true,
        'accepted.sealed': true,
        'accepted.sealedWith': true,
      },
    },
  );
  return true;
}

/** Without credentials, query or fragment. */
function bare(url: string | undefined): string | undefined {
  if (url === undefined) return undefined;
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}
