import type { Accepted, State } from './callback.js';

/** Well beyond what a save and a ticket take when both wait for a fuller batch. */
const SOON_MS = 1000;

export function isFarOff(dueAt: number, now: number): boolean {
  return dueAt > now + SOON_MS;
}

/** Whether no attempt is waiting for this state to be saved: not its own, and not that of the next in its lane. */
export function saveCanWait(accepted: Accepted | undefined, state: State, now: number): boolean {
  return !state.claimed && !accepted?.lane && isFarOff(state.dueAt ?? Infinity, now);
}
