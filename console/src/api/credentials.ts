import { createStore } from '../store.js';

export type SessionState =
  | { status: 'starting' }
  /** `key` is held only until the service has started a session for it, which it can't while MongoDB is away. */
  | { status: 'in'; key?: string }
  /** `notice` says why, unless the user knows. */
  | { status: 'out'; notice?: string };

/** The session itself is a cookie that scripts can't read, so this is only what the last replies have shown. */
export const sessionState = createStore<SessionState>({ status: 'starting' });

let lastInputAt = Date.now();
for (const type of ['pointerdown', 'pointermove', 'keydown', 'wheel']) {
  addEventListener(type, () => (lastInputAt = Date.now()), { capture: true, passive: true });
}

/** The idle time keeps polling from counting as activity. The service also takes it as proof of the console's origin. */
export function credentialHeaders(givenKey?: string): Record<string, string> {
  const state = sessionState.get();
  const key = givenKey ?? (state.status === 'in' ? state.key : undefined);
  return { 'callbackd-idle-ms': String(Date.now() - lastInputAt), ...(key && { authorization: `Bearer ${key}` }) };
}

/** `stateAtCall` tells a late reply to an earlier session's call from the end of the present one. */
export function noteUnauthorized(stateAtCall: SessionState): void {
  if (stateAtCall.status === 'in' && sessionState.get() === stateAtCall) {
    sessionState.set({ status: 'out', notice: 'Your session has ended. Sign in again.' });
  }
}
