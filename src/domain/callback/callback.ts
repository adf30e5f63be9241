import type { ErrorCode } from './attempt.js';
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
  /** A large body is left out of a load: `bodyBytes` is then above 0 and `Store.body` fetches it. */
  request: Request;
  bodyBytes: number;
  /** The request's URL and headers, encrypted, and the prefix of the key. While it has these, `request` has masks. */
  sealed?: string;
  sealedWith?: string;
  /** Tells a repeat from a conflict. */
  hash: string;
  /** With the request's overrides and method laid over it. */
  policy: Policy;
  requestedAt: number;
  /** Where and when its record was read, which says whether it is older than a tenant's removal. Not in format 1. */
  read?: Pick<RecordPosition, 'partition' | 'offset' | 'stamp'> & { at: number };
  /** Under `orderingKey`: the lane's name and the callback's place in it, which is at least its record's offset. */
  lane?: { name: string; offset: number };
  traceparent?: string;
}

/** The part that changes. Every save raises `version` and is conditional on the one before. */
export interface State {
  version: number;
  status: Status;
  reason?: FailureReason;
  /** The record behind the last save. When it is read again it publishes that save's follow-up again. */
  cause?: string;

  /** While open: when the next attempt is due or, if `claimed`, when the claim lapses. */
  dueAt?: number;
  claimed?: true;
  /** It has no ticket on a tier. It waits for its turn in a lane, for a resume, or for its destination to have room. */
  parked?: 'lane' | 'pause' | 'destination';
  /** Since when it has been parked for its destination. */
  heldSince?: number;
  /** For how long, in this round, its destination was seen down while it was parked. */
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

  /** Where it goes or last went, with the port unless that is the scheme's own. */
  host?: string;
  /** While open: the name of its destination. */
  destination?: string;
  /** The address that an operator gave in place of the request's. */
  url?: string;
  /** That address, encrypted. While it has this, `url` has masks. */
  sealedUrl?: string;

  /** The latest commands, and the timestamp of the newest one that has dropped off the list. */
  commands?: { id: string; at: number }[];
  forgottenAt?: number;

  /** A cancel came before its request. */
  stub?: true;
  /** It is a fan-out's parent, with a callback for each of these endpoints. With none, it is an ended callback. */
  endpoints?: string[];
  erased?: true;
}

export interface Callback {
  /** A hash of tenant and id. */
  key: string;
  /** Tells this callback from an earlier one with the same key that has been swept. */
  stateId: string;
  /** Absent only in a stub. */
  accepted?: Accepted;
  state: State;
}

/** A callback whose request has come. */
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
