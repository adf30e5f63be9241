import type { ErrorCode } from './attempt.js';
import type { LoggedCommand } from '../commands/command-log.js';
import type { Policy } from '../policy/policy.js';
import type { Request } from './request.js';
import type { RecordPosition } from './record.js';

export const OPEN_STATUSES = ['scheduled', 'pending', 'retrying'] as const;
export const ENDED_STATUSES = ['delivered', 'failed', 'cancelled', 'expired', 'unrouted'] as const;
export type OpenStatus = (typeof OPEN_STATUSES)[number];
export type EndedStatus = (typeof ENDED_STATUSES)[number];
export type Status = OpenStatus | EndedStatus;

export const FAILURE_REASONS = [
  'exhausted',
  'gone',
  'blocked_address',
  'unreachable',
  'endpoint_removed',
  'tenant_removed',
] as const;
export type FailureReason = (typeof FAILURE_REASONS)[number];

/** The part of a callback that is fixed when its request is accepted. */
export interface Accepted {
  /** A load leaves a large body out. `bodyBytes` is then above 0, and `Store.body` fetches the body. */
  request: Request;
  bodyBytes: number;
  /**
   * The request's URL and headers, encrypted, and the prefix that names the key. While these are set, `request` has
   * masks in place of its credentials.
   */
  sealed?: string;
  sealedWith?: string;
  /** A hash of the request's content. Another request with this id is a repeat if it matches, and a conflict if not. */
  hash: string;
  /** The named policy, with the request's overrides and method applied. */
  policy: Policy;
  requestedAt: number;
  /**
   * Where and when the request's record was read, which shows whether it is older than a removal of its tenant.
   * Documents of format 1 do not have it.
   */
  read?: Pick<RecordPosition, 'partition' | 'offset' | 'stamp'> & { at: number };
  /**
   * Set if the request has an `orderingKey`: the lane's name, and the callback's position in the lane, which is at
   * least its record's offset.
   */
  lane?: { name: string; offset: number };
  traceparent?: string;
}

/**
 * The part of a callback that changes. Every save raises `version`, and succeeds only if the old one is still stored.
 */
export interface State {
  version: number;
  status: Status;
  reason?: FailureReason;
  /**
   * The record that led to the last save. If that record is read again, it repeats the ticket or outcome of that save.
   */
  cause?: string;

  /** While the callback is open: when its next attempt is due or, if it is `claimed`, when the claim lapses. */
  dueAt?: number;
  claimed?: true;
  /**
   * Set while the callback has no ticket on a tier, because it waits for its turn in a lane, for the end of a pause, or
   * for its destination to have room.
   */
  parked?: 'lane' | 'pause' | 'destination';
  /** When the callback was parked to wait for its destination. */
  heldSince?: number;
  /** For how long, in this round, the destination was seen to be down while the callback was parked. */
  downMs?: number;

  round: number;
  /** Attempts in this round, and in all rounds. */
  attempts: number;
  totalAttempts: number;
  /** When this round's first attempt was due, and was made. */
  firstDueAt: number;
  firstAttemptAt?: number;
  finishedAt?: number;
  last?: { durationMs: number; statusCode?: number; error?: ErrorCode };

  /** The host that the callback goes to or last went to, with the port unless that is the scheme's default. */
  host?: string;
  /** While the callback is open: the name of its destination. */
  destination?: string;
  /** The address that an operator gave in place of the request's. `new-url.ts` says for how long it holds. */
  url?: string;
  /** That address, encrypted. While this is set, `url` has masks in place of its credentials. */
  sealedUrl?: string;
  /** Set if that address was given for one round only. */
  urlOnce?: true;
  /** With `urlOnce`: the host of the request's own URL, to which the next round returns. */
  ownHost?: string;
  /** Identifies the URL that the callback's endpoint had when that address was given. */
  endpointUrlHash?: string;

  /** The latest commands, so that none is applied twice, and the timestamp of the newest one to have left the list. */
  commands?: LoggedCommand[];
  forgottenAt?: number;

  /** Set if a cancel arrived before its request, which has not arrived yet. */
  stub?: true;
  /**
   * Set on the parent of a fan-out, which has one callback for each of these endpoints. If the list is empty, no
   * endpoint subscribed and the parent is itself an ended callback.
   */
  endpoints?: string[];
  erased?: true;
}

export interface Callback {
  /** A hash of tenant and id. */
  key: string;
  /**
   * Distinguishes this callback from an earlier one that had the same key and has been deleted by the retention sweep.
   */
  stateId: string;
  /** Absent only in a stub, which is what a cancel leaves when it arrives before its request. */
  accepted?: Accepted;
  state: State;
}

/** A callback whose request has arrived, as opposed to a stub. */
export type AcceptedCallback = Callback & { accepted: Accepted };

export function isOpen(state: Pick<State, 'status'>): boolean {
  return state.status === 'scheduled' || state.status === 'pending' || state.status === 'retrying';
}

export function isAccepted(callback: Callback): callback is AcceptedCallback {
  return callback.accepted !== undefined && !callback.state.stub;
}

export function isParent(state: Pick<State, 'endpoints'>): boolean {
  return state.endpoints !== undefined && state.endpoints.length > 0;
}
