import type { AttemptResult } from '../../../src/domain/callback/attempt.js';
import type { AcceptedCallback, State } from '../../../src/domain/callback/callback.js';
import { attempted, claimed, draftState } from '../../../src/domain/callback/lifecycle.js';
import type { Policy } from '../../../src/domain/policy/policy.js';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import type { Request } from '../../../src/domain/callback/request.js';

export const T0 = 1_800_000_000_000;
export const at = (now: number, cause = 'record') => ({ now, cause });

export const ROUTE = { host: 'shop.example', destination: 'https://shop.example shop' };

export const ACKNOWLEDGED: AttemptResult = { kind: 'acknowledged', reply: { statusCode: 200, response: '' } };
export const refused = (statusCode: number, retryAfterMs?: number): AttemptResult => ({
  kind: 'refused',
  reply: { statusCode, response: '' },
  error: 'bad_status',
  detail: '',
  retryAfterMs,
});

/** Builds a callback before its first save, from a record that was written at T0. */
export function draft(request: Partial<Request> = {}, policy: Partial<Policy> = {}, now = T0): AcceptedCallback {
  const accepted = {
    request: { id: 'pay-1', tenant: 'shop', url: 'https://shop.example/', ...request },
    bodyBytes: 0,
    hash: 'hash',
    policy: { ...PRESETS.get(policy.name ?? 'default')!, ...policy },
    requestedAt: T0,
  };
  return { key: 'key', stateId: 'state', accepted, state: draftState(accepted, now) };
}

export const withState = (callback: AcceptedCallback, state: State): AcceptedCallback => ({ ...callback, state });

/** Claims the callback when it is due, and makes an attempt that ends in `result`. */
export function afterAttempt(
  callback: AcceptedCallback,
  result: AttemptResult,
  durationMs = 0,
  random = 0,
): AcceptedCallback {
  const startedAt = callback.state.dueAt!;
  const claim = withState(callback, claimed(callback, ROUTE, at(startedAt)));
  const attempt = {
    round: claim.state.round,
    number: claim.state.attempts + 1,
    url: '',
    startedAt,
    durationMs,
    statusCode: 'reply' in result ? result.reply.statusCode : undefined,
    error: 'error' in result ? result.error : undefined,
  };
  return withState(claim, attempted(claim, attempt, result, at(startedAt + durationMs), random));
}
