import type { AttemptResult, ErrorCode } from '../callback/attempt.js';
import { afterRefusal, afterServed, laterThrottle, type Throttle } from './throttle.js';

// The state machine of a destination. Each instance applies its own attempts with `afterAttempt`, and uses
// `mergeHealth` to combine the result with what the other instances have stored.

export const DESTINATION_STATES = ['healthy', 'failing', 'throttled', 'down', 'disabled'] as const;
export type DestinationState = (typeof DESTINATION_STATES)[number];

/** The circuit breaker opens after this many attempts in a row have got no reply, or only a gateway's error. */
export const BREAKER_THRESHOLD = 10;
/** An endpoint is disabled once it has answered 410 this many times in a row. */
const GONE_THRESHOLD = 10;
/** A destination that has refused nothing for this long is no longer throttled. */
export const THROTTLED_FOR_MS = 60_000;
/**
 * A per-minute quota can refuse everything for most of a minute, so only a longer run of refusals counts as being down.
 */
const REFUSING_IS_DOWN_AFTER_MS = 60_000;
const SHORTEST_PROBE_GAP_MS = 1000;
/** This bounds how long a destination's recovery can go unnoticed. */
export const LONGEST_PROBE_GAP_MS = 10_000;
/** How late a probe may be on a working system. A longer gap means that callbackd was not probing the destination. */
const PROBE_DELAY_MS = 3000;

/** What all instances together know of a destination. A time of 0 means never. */
export interface DestinationHealth {
  acknowledgedAt: number;
  /** When the destination last gave a reply that was not a gateway's error (502 to 504). */
  repliedAt: number;
  /** When the destination last gave such a reply without asking us to slow down. */
  servedAt: number;
  lastFailure?: { sentAt: number; at: number; error: ErrorCode; statusCode?: number };

  /** When the first failure since the last acknowledgement happened. */
  failingSince?: number;
  /** Like `failingSince`, but it starts anew after `ourFaultAt`. Notices and disabling go by this. */
  countedSince?: number;
  /** When our own guard last refused a request, or a lasting fault on our side kept one from being sent. */
  ourFaultAt?: number;
  /** Only for an endpoint: when it gave its latest 410s in a row, and when it last failed in another way. */
  goneAt?: number[];
  notGoneAt?: number;
  /** When the circuit breaker opened. */
  downSince?: number;
  /** When the destination began to ask us to slow down, if it has served nothing since. */
  refusingSince?: number;
  throttle?: Throttle;

  /**
   * For how long attempts have found the destination down, over all its outages. Time in which callbackd was not
   * probing does not count. A parked callback fails as `unreachable` by this clock, so our own downtime is never held
   * against it.
   */
  downMs: number;
}

export const UNKNOWN_HEALTH: DestinationHealth = { acknowledgedAt: 0, repliedAt: 0, servedAt: 0, downMs: 0 };

/** One attempt, as the instance that made it saw it. */
export interface Observation {
  result: Exclude<AttemptResult, { kind: 'interrupted' }>;
  sentAt: number;
  now: number;
  /** How many attempts in a row have been `unanswered`, this one included. */
  unansweredInARow: number;
  /** How many of this instance's requests the destination served in the last second. */
  servedLastSecond: number;
  /** Whether the request had to wait for the learned pace, which means that the pace is really being tested. */
  wasPaced: boolean;
  /** At a URL's origin, a 410 speaks only for one path. */
  isEndpoint: boolean;
}

/** Classifies what a result says about the destination. `unsent` means that the request never got to the receiver. */
export function signalOf(result: Observation['result']): 'served' | 'overloaded' | 'unanswered' | 'unsent' {
  if (result.kind === 'acknowledged') return 'served';
  if (result.kind === 'unreachable') {
    return result.error === 'blocked_address' || result.error === 'auth_failure' ? 'unsent' : 'unanswered';
  }
  const { statusCode } = result.reply;
  if (statusCode === 429 || (statusCode === 503 && result.retryAfterMs !== undefined)) return 'overloaded';
  return statusCode >= 502 && statusCode <= 504 ? 'unanswered' : 'served';
}

export function afterAttempt(before: DestinationHealth, observation: Observation): DestinationHealth {
  const { result, sentAt, now } = observation;
  const signal = signalOf(result);
  const health = { ...before };

  if (result.kind === 'acknowledged') {
    health.acknowledgedAt = now;
    health.failingSince = undefined;
    if (before.failingSince !== undefined) health.countedSince = health.goneAt = undefined;
  } else {
    const statusCode = result.kind === 'refused' ? result.reply.statusCode : undefined;
    health.lastFailure = { sentAt, at: now, error: result.error, statusCode };
    health.failingSince ??= now;
    health.countedSince ??= now;
    const isGone = statusCode === 410 && observation.isEndpoint;
    health.goneAt = isGone ? [...(before.goneAt ?? []), now].slice(-GONE_THRESHOLD) : undefined;
    if (!isGone) health.notGoneAt = now;
    if (result.error === 'blocked_address') return afterOurFault(health, now);
  }

  switch (signal) {
    case 'served':
      health.repliedAt = health.servedAt = now;
      health.downSince = health.refusingSince = undefined;
      health.throttle = stillThrottled(before.throttle && afterServed(before.throttle, observation), now);
      return health;
    case 'overloaded':
      health.repliedAt = now;
      health.downSince = undefined;
      health.refusingSince ??= now;
      health.throttle = afterRefusal(before.throttle, {
        ...observation,
        servedAt: before.servedAt,
        retryAfterMs: result.kind === 'refused' ? result.retryAfterMs : undefined,
      });
      break;
    case 'unanswered':
      if (observation.unansweredInARow >= BREAKER_THRESHOLD) health.downSince ??= now;
      break;
    case 'unsent':
      return health;
  }
  health.downMs += timeSeenDown(before, observation);
  return health;
}

export function afterOurFault(health: DestinationHealth, now: number): DestinationHealth {
  return { ...health, ourFaultAt: now, countedSince: undefined };
}

/** If an endpoint's last ten answers were all 410: when it gave the first of them. */
export function goneSince({ goneAt }: DestinationHealth): number | undefined {
  return goneAt?.length === GONE_THRESHOLD ? goneAt[0] : undefined;
}

/**
 * Returns the time since the previous failure. If the gap is too long for callbackd to have been probing all along,
 * only this attempt's own duration counts.
 */
function timeSeenDown(before: DestinationHealth, { sentAt, now }: Observation): number {
  const since = unavailableSince(before);
  if (since === undefined || !before.lastFailure) return 0;
  const { at } = before.lastFailure;
  const wasProbing = sentAt <= Math.max(at, nextProbeAt(before)) + PROBE_DELAY_MS;
  return Math.max(0, now - (wasProbing ? at : sentAt));
}

function stillThrottled(throttle: Throttle | undefined, servedAt: number): Throttle | undefined {
  return throttle && servedAt - throttle.refusedAt < THROTTLED_FOR_MS ? throttle : undefined;
}

/** Returns when the destination stopped taking requests, if it has. From then on only probes are sent to it. */
export function unavailableSince(health: DestinationHealth): number | undefined {
  const { downSince, refusingSince, lastFailure } = health;
  // A 410 can end its callback for good. Without this, thousands would end in the seconds until the disabling.
  if (downSince !== undefined || refusingSince === undefined) return downSince ?? goneSince(health);
  return (lastFailure?.at ?? 0) - refusingSince >= REFUSING_IS_DOWN_AFTER_MS ? refusingSince : undefined;
}

/**
 * The gap is a tenth of the outage so far, so that the end of a short one is soon noticed and a long one costs little.
 */
export function probeGapMs(outageMs: number): number {
  return Math.min(Math.max(outageMs / 10, SHORTEST_PROBE_GAP_MS), LONGEST_PROBE_GAP_MS);
}

/** The earliest time for the next request, going by the attempts that have ended. */
export function nextProbeAt(health: DestinationHealth): number {
  const since = unavailableSince(health);
  const holdUntil = health.throttle?.holdUntil ?? 0;
  const sentAt = health.lastFailure?.sentAt ?? 0;
  return since === undefined ? holdUntil : Math.max(holdUntil, sentAt + probeGapMs(sentAt - since));
}

/** Combines two instances' views of a destination. The merge is commutative and idempotent. */
export function mergeHealth(a: DestinationHealth, b: DestinationHealth): DestinationHealth {
  const acknowledgedAt = Math.max(a.acknowledgedAt, b.acknowledgedAt);
  const repliedAt = Math.max(a.repliedAt, b.repliedAt);
  const servedAt = Math.max(a.servedAt, b.servedAt);
  const ourFaultAt = Math.max(a.ourFaultAt ?? 0, b.ourFaultAt ?? 0);
  const notGoneAt = Math.max(a.notGoneAt ?? 0, b.notGoneAt ?? 0);
  return {
    acknowledgedAt,
    repliedAt,
    servedAt,
    lastFailure: (b.lastFailure?.at ?? 0) > (a.lastFailure?.at ?? 0) ? b.lastFailure : a.lastFailure,
    failingSince: earliestFrom(acknowledgedAt, a.failingSince, b.failingSince),
    countedSince: earliestFrom(Math.max(acknowledgedAt, ourFaultAt), a.countedSince, b.countedSince),
    ourFaultAt: ourFaultAt || undefined,
    goneAt: latestGone(Math.max(acknowledgedAt, notGoneAt), a.goneAt, b.goneAt),
    notGoneAt: notGoneAt || undefined,
    downSince: earliestFrom(repliedAt, a.downSince, b.downSince),
    refusingSince: earliestFrom(servedAt, a.refusingSince, b.refusingSince),
    throttle: stillThrottled(laterThrottle(a.throttle, b.throttle), servedAt),
    downMs: Math.max(a.downMs, b.downMs),
  };
}

function earliestFrom(from: number, ...times: (number | undefined)[]): number | undefined {
  const later = times.filter((time): time is number => time !== undefined && time >= from);
  return later.length > 0 ? Math.min(...later) : undefined;
}

/** Several replies can come in one millisecond, so a time is kept as often as the list that has more of it has it. */
function latestGone(after: number, a: number[] = [], b: number[] = []): number[] | undefined {
  const onlyInB = b.filter((time, index) => index - b.indexOf(time) >= a.filter((other) => other === time).length);
  const times = [...a, ...onlyInB].filter((time) => time > after).sort((x, y) => x - y);
  return times.length > 0 ? times.slice(-GONE_THRESHOLD) : undefined;
}

/**
 * Whether `health` has changed in a way that the other instances need to know. New times of successes alone are not
 * such a change, so a healthy destination costs no write.
 */
export function needsSaving(health: DestinationHealth, stored: DestinationHealth): boolean {
  return (
    health.failingSince !== stored.failingSince ||
    health.countedSince !== stored.countedSince ||
    health.goneAt?.length !== stored.goneAt?.length ||
    health.downSince !== stored.downSince ||
    health.refusingSince !== stored.refusingSince ||
    health.downMs !== stored.downMs ||
    health.throttle?.changedAt !== stored.throttle?.changedAt ||
    health.throttle?.refusedAt !== stored.throttle?.refusedAt ||
    (health.failingSince !== undefined && health.lastFailure?.at !== stored.lastFailure?.at)
  );
}

/** `ours`: the latest requests were stopped by our own guard or settings, and never got to the receiver. */
export const FAULTS = ['theirs', 'ours'] as const;
export type Fault = (typeof FAULTS)[number];

/** For a destination that is not healthy. */
export function faultOf({ failingSince, countedSince }: DestinationHealth): Fault {
  return failingSince !== undefined && countedSince === undefined ? 'ours' : 'theirs';
}

export function stateOfHealth(health: DestinationHealth, now: number): DestinationState {
  const { downSince, refusingSince, throttle, failingSince } = health;
  if (downSince !== undefined) return 'down';
  if (throttle && (refusingSince !== undefined || now - throttle.refusedAt < THROTTLED_FOR_MS)) return 'throttled';
  return failingSince === undefined ? 'healthy' : 'failing';
}
