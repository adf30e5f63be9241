import type { ObjectId } from 'mongodb';
import type { Callback } from '../../domain/callback/callback.js';
import type { CallbackFilter } from '../../domain/callback/filter.js';
import { asMatched } from '../../domain/replay/condition.js';
import type { ReplayMember } from '../../domain/replay/replay.js';
import { callbackOf, requestsOf, type StateDocument } from '../callbacks/documents.js';
import { REPLAY_PAGE_SIZE } from '../replays/pages.js';
import type { Mongo } from '../mongo.js';
import { scanCallbacks } from './callbacks.js';

/** A callback that a replay's filter matches, with a few fields of its state. */
export type Match = Pick<StateDocument, '_id' | 'key' | 'format' | 'state' | 'tenant' | 'endpoint' | 'expiresAt'> & {
  /** The URL of its first logged attempt, with its credentials masked. */
  loggedUrl?: string;
};

const STATE_FIELDS = ['round', 'status', 'totalAttempts', 'commands.id', 'url', 'sealedUrl', 'urlOnce'];
const PROJECTION = {
  ...Object.fromEntries(STATE_FIELDS.map((field) => [`state.${field}`, 1])),
  key: 1,
  format: 1,
  tenant: 1,
  endpoint: 1,
  expiresAt: 1,
};
const RETRIABLE = { 'state.erased': { $ne: true }, 'state.status': { $ne: 'unrouted' } };

/** Yields the callbacks that a replay of `filter` would take, newest first. Every page but the last is full. */
export function scanMatches(
  mongo: Mongo,
  filter: CallbackFilter,
  { withUrls }: { withUrls: boolean },
): AsyncGenerator<Match[]> {
  const projection = withUrls ? { ...PROJECTION, loggedUrl: { $arrayElemAt: ['$log.url', 0] } } : PROJECTION;
  return scanCallbacks<Match>(mongo, filter, { projection, where: RETRIABLE }, REPLAY_PAGE_SIZE);
}

export function memberOf({ key, state }: Match): ReplayMember {
  return { key, ...asMatched(state) };
}

export const stateIdsOf = (matches: Match[]): ObjectId[] => matches.map(({ _id }) => _id);

/** Joins matches with their requests, by key. It leaves out the bodies and policies, which are most of the bytes. */
export async function loadAddressed(mongo: Mongo, matches: Match[]): Promise<Map<string, Callback>> {
  if (matches.length === 0) return new Map();
  const states = new Map(matches.map(({ key, state }) => [key, state]));
  const fields = [
    'requestedAt',
    'read',
    'sealed',
    'request.tenant',
    'request.url',
    'request.endpoint',
    'request.expiresAt',
  ];
  const projection = { stateId: 1, ...Object.fromEntries(fields.map((field) => [`accepted.${field}`, 1])) };
  const requests = await requestsOf(mongo)
    .find({ _id: { $in: [...states.keys()] } }, { projection, batchSize: states.size + 1 })
    .toArray();
  return new Map(requests.map((request) => [request._id, callbackOf(request, states.get(request._id)!)]));
}
