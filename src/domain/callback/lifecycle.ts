import type { Attempt, AttemptResult } from './attempt.js';
import {
  type Accepted,
  type AcceptedCallback,
  type EndedStatus,
  type FailureReason,
  isOpen,
  type State,
} from './callback.js';
import { waitAfter } from '../policy/ladder.js';
import type { Request } from './request.js';
import type { Route } from '../destination/route.js';

// The transitions of a callback's state machine. Each function returns the state that the next save stores.

/** A claim outlasts its attempt's time-out by this much, which allows for the two saves and for clock skew. */
const CLAIM_MARGIN_MS = 10_000;

/** The record that leads to a save, and the time of the save. */
export interface SaveContext {
  cause: string;
  now: number;
}

export function isScheduled({ deliverAt, delay }: Request): boolean {
  return deliverAt !== undefined || delay !== undefined;
}

/** The state of a callback before its first save, which is version 0. */
export function draftState({ request, requestedAt }: Accepted, now: number): State {
  // A producer's clock that runs ahead must not delay a callback that asked for no delay.
  const asked = (request.deliverAt ?? requestedAt) + (request.delay ?? 0);
  const dueAt = isScheduled(request) ? asked : Math.min(requestedAt, now);
  return { version: 0, status: 'pending', dueAt, round: 1, attempts: 0, totalAttempts: 0, firstDueAt: dueAt };
}

/** Starts the next version. Every save ends a claim and unparks the callback, unless the caller sets those again. */
function nextVersion(state: State, cause: string): State {
  // A spread that adds fields is several times slower, and this runs at every save.
  const cleared = { version: state.version + 1, cause, claimed: undefined, parked: undefined, heldSince: undefined };
  return Object.assign({}, state, cleared);
}

export function isExpired({ request }: Accepted, now: number): boolean {
  return request.expiresAt !== undefined && now >= request.expiresAt;
}

export function isClaimRunning(state: State, now: number): boolean {
  return state.claimed === true && (state.dueAt ?? 0) > now;
}

/** Whether an attempt that began now would end before another instance may take the claim over. */
export function claimOutlastsAttempt({ accepted, state }: AcceptedCallback, now: number): boolean {
  return isClaimRunning(state, now + accepted.policy.timeout);
}

/** The callback waits until `until`, or until it expires if that is sooner. This does not use up an attempt. */
export function waiting({ accepted, state }: AcceptedCallback, until: number, { cause, now }: SaveContext): State {
  const next = nextVersion(state, cause);
  next.dueAt = Math.max(now, Math.min(Math.ceil(until), accepted.request.expiresAt ?? Infinity));
  next.status = state.attempts > 0 ? 'retrying' : state.firstDueAt > now ? 'scheduled' : 'pending';
  return next;
}

export function parked(callback: AcceptedCallback, by: NonNullable<State['parked']>, context: SaveContext): State {
  const next = waiting(callback, callback.state.dueAt ?? context.now, context);
  next.parked = by;
  if (by === 'destination') next.heldSince = context.now;
  return next;
}

export function claimed(
  { accepted, state }: AcceptedCallback,
  route: Pick<Route, 'destination' | 'host'>,
  { cause, now }: SaveContext,
): State {
  const next = nextVersion(state, cause);
  next.claimed = true;
  next.dueAt = now + accepted.policy.timeout + CLAIM_MARGIN_MS;
  next.status = state.attempts > 0 ? 'retrying' : 'pending';
  next.host = route.host;
  next.destination = route.destination;
  return next;
}

/** Records where the callback goes by its present route, for searches and for its destination's backlog. */
export function routed(state: State, route: Route | undefined): State {
  return route ? { ...state, host: route.host, destination: isOpen(state) ? route.destination : undefined } : state;
}

export function ended(state: State, status: EndedStatus, { cause, now }: SaveContext, reason?: FailureReason): State {
  const next = nextVersion(state, cause);
  next.status = status;
  next.reason = reason;
  next.finishedAt = now;
  next.dueAt = next.destination = next.downMs = undefined;
  return next;
}

export function attempted(
  { key, stateId, accepted, state: before }: AcceptedCallback,
  { startedAt, durationMs, statusCode, error }: Attempt,
  result: AttemptResult,
  context: SaveContext,
  random: number,
): State {
  const { policy } = accepted;
  const state: State = Object.assign({}, before, {
    attempts: before.attempts + 1,
    totalAttempts: before.totalAttempts + 1,
    firstAttemptAt: before.firstAttemptAt ?? startedAt,
    last: { durationMs, statusCode, error },
  });
  if (result.kind === 'acknowledged') return ended(state, 'delivered', context);
  if (error === 'blocked_address') return ended(state, 'failed', context, 'blocked_address');
  if (statusCode !== undefined && policy.giveUpOn.includes(statusCode)) return ended(state, 'failed', context, 'gone');
  if (state.attempts >= policy.maxAttempts) return ended(state, 'failed', context, 'exhausted');
  const until = context.now + waitAfter(policy, state.attempts, result, random);
  return waiting({ key, stateId, accepted, state }, until, context);
}
