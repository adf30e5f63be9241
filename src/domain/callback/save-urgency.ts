import type { Accepted, State } from './callback.js';

/** This is well above what a save and a ticket take when both wait for a fuller batch. */
const SOON_MS = 1000;

export function isFarOff(dueAt: number, now: number): boolean {
  return dueAt > now + SOON_MS;
}

/** Whether the save may wait for a fuller batch, because it holds up no attempt of this callback or of its lane. */
export function saveCanWait(accepted: Accepted | undefined, state: State, now: number): boolean {
  return !state.claimed && !accepted?.lane && isFarOff(state.dueAt ?? Infinity, now);
}
