import { type Callback, isAccepted, type Status } from '../callback/callback.js';
import { isSealed } from '../secrets/credentials.js';
import type { CallbackFilter } from '../callback/filter.js';
import type { Command } from '../callback/input.js';
import { withoutUsedUrl } from '../commands/new-url.js';
import { secretsInUrl, withoutSecrets } from '../secrets/mask.js';
import { asMatched, isStillWanted, type Matched } from './condition.js';
import type { SkipCounts, SkipReason } from './skips.js';

const USER_INFO = /(?<=^https?:\/\/)[^/?#]*@/i;
const UP_TO_PATH = /^https?:\/\/[^/?#]*/i;

/** The statuses that a replay matches if its filter names none. */
export const DEFAULT_STATUSES: Status[] = ['failed'];

export interface Rewrite {
  from: string;
  to: string;
}

/** What the caller specifies when it starts a replay. */
export interface ReplayOptions {
  filter: CallbackFilter;
  rewriteUrl?: Rewrite;
  ratePerSecond: number;
}

/** A paced retry of the callbacks that matched a filter at one moment. */
export interface Replay extends ReplayOptions {
  id: string;
  status: 'dry_run' | 'running' | 'completed' | 'stopped';
  matched: number;
  queued: number;
  /** In a dry run, those that would be skipped. */
  skipped: number;
  skipReasons?: SkipCounts;
  /** When the runner last saved its progress. */
  advancedAt?: number;
  /**
   * The commands that were last counted in `queued`. A crash may have kept them from Kafka, so a new runner sends them
   * again.
   */
  unsent?: Command[];
  /** The other replays that were running when this one started. It skips the callbacks that they have sent. */
  overlaps?: string[];
  idempotencyKey?: string;
  /** The callbacks that were shown in the reply to the starting call, so that a repeat of that call shows the same. */
  sampleKeys?: string[];
  /** Set if no encryption key decrypts one of the replay's addresses, which is then shown masked. */
  keyLost?: true;
  createdAt: number;
  finishedAt?: number;
}

/** A callback as it was when the replay began. */
export interface ReplayMember extends Matched {
  key: string;
}

/**
 * A replay never brings a scheduled callback forward, so it matches scheduled ones only if it changes their address.
 */
export function filterToMatch({
  filter,
  rewriteUrl,
}: Pick<ReplayOptions, 'filter' | 'rewriteUrl'>): Required<Pick<CallbackFilter, 'status'>> & CallbackFilter {
  const named = filter.status ?? DEFAULT_STATUSES;
  return { ...filter, status: rewriteUrl ? named : named.filter((status) => status !== 'scheduled') };
}

/**
 * Builds the retry command for one callback of a replay. Returns the reason instead if the callback can't be retried,
 * or if it has changed since the match so that a retry would be a needless repeat.
 */
export function replayCommand(
  replay: Pick<Replay, 'id' | 'filter' | 'rewriteUrl' | 'overlaps'>,
  { key: _key, ...matched }: ReplayMember,
  callback: Callback | undefined,
  now: number,
): Command | SkipReason {
  if (!callback || !isAccepted(callback) || callback.state.erased) return 'erased';
  const { tenant, id, expiresAt = Infinity } = callback.accepted.request;
  if (expiresAt <= now) return 'expired';
  // Version 0.1.0 stored members of every status for a filter that named none.
  if (!filterToMatch(replay).status.includes(matched.status)) return 'changed';
  if (matched.lastReplay !== undefined && replay.overlaps?.includes(matched.lastReplay)) return 'other_replay';
  const url = applyRewrite(urlOf(callback), replay.rewriteUrl);
  // The stored address could not be decrypted. A new one that is built from its masks would lose the credentials for
  // good.
  if (url !== undefined && isSealed(callback)) return 'key_lost';
  if (!isStillWanted(matched, callback.state, url !== undefined)) {
    return asMatched(callback.state).lastReplay === matched.lastReplay ? 'changed' : 'other_replay';
  }
  // The command has the same id each time that it is sent, so that it takes effect once.
  return { action: 'retry', tenant, id, commandId: replay.id, url, matched };
}

/** Returns undefined for a callback that goes to an endpoint. */
export function urlOf(callback: Callback): string | undefined {
  const { accepted, state } = withoutUsedUrl(callback);
  return accepted?.request.url && (state.url ?? accepted.request.url);
}

/**
 * Replaces the prefix of `url`, or returns undefined if `url` does not start with it. A prefix matches only a whole
 * host, path segment or query value, so `https://shop.example` leaves `https://shop.example.org` alone, and `/v1`
 * leaves `/v10` alone. Credentials are not carried over to another origin.
 */
export function applyRewrite(url: string | undefined, rewrite: Rewrite | undefined): string | undefined {
  if (url === undefined || !rewrite) return undefined;
  const [address, from] = [comparable(url), comparable(rewrite.from)];
  if (!address.startsWith(from)) return undefined;
  const rest = address.slice(from.length);
  const endsInHost = UP_TO_PATH.exec(from)?.[0] === from && !from.endsWith('/');
  if (endsInHost && /^[^/?#]/.test(rest)) return undefined;
  const continuesLastPart = from.includes('?') ? /^[^&#]/ : /^[^/?#]/;
  if (/[\p{L}\p{N}]$/u.test(from) && continuesLastPart.test(rest)) return undefined;

  // A slash at the end of only one of the two prefixes is a typo: it would join the host to the path, or double the
  // slash.
  const joined = rewrite.to.endsWith('/') && rest.startsWith('/') && !from.endsWith('/') ? rest.slice(1) : rest;
  const lostSlash = /[^/]\/$/.test(from) && !/[/?=&]$/.test(rewrite.to) && rest !== '';
  const next = rewrite.to + (lostSlash ? '/' : '') + joined;
  const origin = URL.parse(next)?.origin;
  if (origin === undefined) return undefined;

  // A prefix that splits a token, or moves it out of the query, would reveal the token or let it be guessed letter by
  // letter.
  const carried = secretsInUrl(/[?#]/.test(from) ? `?${rest}` : rest);
  if (secretsInUrl(address).join() !== [...secretsInUrl(from), ...carried].join()) return undefined;
  if (!carried.every((secret) => secretsInUrl(next).includes(secret))) return undefined;

  if (origin !== URL.parse(url)?.origin)
    return withoutSecrets(next, (secret) => secretsInUrl(rewrite.to).includes(secret));
  const userInfo = USER_INFO.exec(url)?.[0];
  return userInfo === undefined || USER_INFO.test(next) ? next : next.replace('://', () => `://${userInfo}`);
}

/** Drops the user and password, which an operator sees only masked, and puts the scheme and host in lower case. */
function comparable(url: string): string {
  return url.replace(USER_INFO, '').replace(UP_TO_PATH, (start) => start.toLowerCase());
}
