import type { ErrorCode } from '../callback/attempt.js';

/** `failing`: it failed for `CALLBACKD_DISABLE_AFTER`. `gone`: it answered 410 ten times in a row. */
export const DISABLE_REASONS = ['failing', 'gone'] as const;

/** Why callbackd itself has paused an endpoint. */
export interface Disablement {
  reason: (typeof DISABLE_REASONS)[number];
  at: number;
  failingSince: number;
  lastError: ErrorCode;
  lastStatusCode?: number;
}

/** The part of a registration that says whether its callbacks are held. */
export interface PauseState {
  paused: boolean;
  /** Only a paused endpoint can have this. */
  disabled?: Disablement;
  /** When its latest pause ended. Failures from before then do not count towards disabling it. */
  resumedAt?: number;
}

/** Returns the fields that must change along with `paused`: any resume also ends a disablement. */
export function afterPauseChange(old: PauseState, paused: boolean, now: number): Omit<PauseState, 'paused'> {
  if (paused || !old.paused) return {};
  // Another instance's clock dated the disablement, and the resume must not seem to come before it.
  return { disabled: undefined, resumedAt: Math.max(now, old.disabled?.at ?? 0) };
}

/**
 * Says what is left of a decision to disable, which a crash can make the leader carry out twice. It is `void` if someone
 * has paused the endpoint first.
 */
export function disablingOf(present: PauseState, { at }: Disablement): 'due' | 'done' | 'void' {
  if (present.disabled?.at === at || (present.resumedAt ?? 0) >= at) return 'done';
  return present.paused ? 'void' : 'due';
}

/** When a callback that has been waiting since `waitingSince` ends as `expired`, if its endpoint stays disabled. */
export function expiryWhileDisabled(state: PauseState | undefined, waitingSince: number, retention: number): number {
  return state?.disabled ? Math.max(state.disabled.at, waitingSince) + retention : Infinity;
}
