import { type Callback, isAccepted, type Status } from '../callback/callback.js';
import { isSealed } from '../secrets/credentials.js';
import type { CallbackFilter } from '../callback/filter.js';
import type { Command } from '../callback/input.js';
import { secretsInUrl, withoutSecrets } from '../secrets/mask.js';
import { isStillWanted, type Matched } from './condition.js';

const USER_INFO = /(?<=^https?:\/\/)[^/?#]*@/i;
const UP_TO_PATH = /^https?:\/\/[^/?#]*/i;

/** What a replay takes if its filter names no status. */
export const DEFAULT_STATUSES: Status[] = ['failed'];

export interface Rewrite {
  from: string;
  to: string;
}

/** What a caller asks of a replay. */
export interface ReplayOrder {
  filter: CallbackFilter;
  rewriteUrl?: Rewrite;
  ratePerSecond: number;
}

/** A paced retry of the callbacks that matched a filter at one moment. */
export interface Replay extends ReplayOrder {
  id: string;
  status: 'dry_run' | 'running' | 'completed' | 'stopped';
  matched: number;
  queued: number;
  skipped: number;
  /** The commands last counted in `queued`. A crash may have kept them from going out, so a new runner sends them again. */
  unsent?: Command[];
  /** The other replays that were under way at its start. What they have sent, it does not send again. */
  overlaps?: string[];
  idempotencyKey?: string;
  /** The callbacks that the reply to its start showed, for a repeat of that call. */
  sampleKeys?: string[];
  /** No encryption key opens one of its addresses, which then reads as a mask. */
  keyLost?: true;
  createdAt: number;
  finishedAt?: number;
}

/** A callback as it was when the replay began. */
export interface ReplayMember extends Matched {
  key: string;
}

/** Scheduled callbacks are never brought forward, so a replay has use for them only if it changes addresses. */
export function filterToMatch({
  filter,
  rewriteUrl,
}: Pick<ReplayOrder, 'filter' | 'rewriteUrl'>): Required<Pick<CallbackFilter, 'status'>> & CallbackFilter {
  const named = filter.status ?? DEFAULT_STATUSES;
  return { ...filter, status: rewriteUrl ? named : named.filter((status) => status !== 'scheduled') };
}

/** Nothing if the callback can't be retried, or if what has happened to it since makes a retry a needless repeat. */
export function replayCommand(
  replay: Pick<Replay, 'id' | 'filter' | 'rewriteUrl' | 'overlaps'>,
  { key: _key, ...matched }: ReplayMember,
  callback: Callback | undefined,
  now: number,
): Command | undefined {
  if (!callback || !isAccepted(callback)) return undefined;
  const { tenant, id, expiresAt = Infinity } = callback.accepted.request;
  if (callback.state.erased || expiresAt <= now) return undefined;
  // Version 0.1.0 stored members of every status for a filter that named none.
  if (!filterToMatch(replay).status.includes(matched.status)) return undefined;
  if (matched.lastReplay !== undefined && replay.overlaps?.includes(matched.lastReplay)) return undefined;
  const url = rewritten(urlOf(callback), replay.rewriteUrl);
  // A new address that is made from masks would lose the credentials for good.
  if (url !== undefined && isSealed(callback)) return undefined;
  if (!isStillWanted(matched, callback.state, url !== undefined)) return undefined;
  // The same id for each try at it, so that it takes effect once.
  return { action: 'retry', tenant, id, commandId: replay.id, url, matched };
}

/** Nothing if it goes to an endpoint. */
export function urlOf({ accepted, state }: Callback): string | undefined {
  return state.url ?? accepted?.request.url;
}

/**
 * `url` with the prefix replaced, or nothing if it does not have it. A prefix that ends in a host stands for that whole
 * host, so `https://shop.example` leaves `https://shop.example.org` alone. Credentials stay with their origin.
 */
export function rewritten(url: string | undefined, rewrite: Rewrite | undefined): string | undefined {
  if (url === undefined || !rewrite) return undefined;
  const [address, from] = [comparable(url), comparable(rewrite.from)];
  if (!address.startsWith(from)) return undefined;
  const rest = address.slice(from.length);
  const endsInHost = UP_TO_PATH.exec(from)?.[0] === from && !from.endsWith('/');
  if (endsInHost && /^[^/?#]/.test(rest)) return undefined;

  // A slash after only one of the two is a slip: it would run the host into the path, or double the slash.
  const joined = rewrite.to.endsWith('/') && rest.startsWith('/') && !from.endsWith('/') ? rest.slice(1) : rest;
  const lostSlash = /[^/]\/$/.test(from) && !/[/?=&]$/.test(rewrite.to) && rest !== '';
  const next = rewrite.to + (lostSlash ? '/' : '') + joined;
  const origin = URL.parse(next)?.origin;
  if (origin === undefined) return undefined;

  // A prefix that splits a token, or moves it out of the query, would show it or let it be guessed letter by letter.
  const carried = secretsInUrl(/[?#]/.test(from) ? `?${rest}` : rest);
  if (secretsInUrl(address).join() !== [...secretsInUrl(from), ...carried].join()) return undefined;
  if (!carried.every((secret) => secretsInUrl(next).includes(secret))) return undefined;

  if (origin !== URL.parse(url)?.origin)
    return withoutSecrets(next, (secret) => secretsInUrl(rewrite.to).includes(secret));
  const userInfo = USER_INFO.exec(url)?.[0];
  return userInfo === undefined || USER_INFO.test(next) ? next : next.replace('://', () => `://${userInfo}`);
}

/** Without user and password, which an operator sees only masked, and with scheme and host in lower case. */
function comparable(url: string): string {
  return url.replace(USER_INFO, '').replace(UP_TO_PATH, (start) => start.toLowerCase());
}
