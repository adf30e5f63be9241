import type { Accepted, State } from './callback.js';

/**
 * How soon a call to Kafka or MongoDB must leave. Calls are batched, and larger batches are cheaper. `low` may wait for
 * a fuller batch, and `high` waits for no other calls.
 */
export type Priority = 'low' | 'normal' | 'high';

/** Well beyond what a save and a ticket take when both wait for a fuller batch. */
const SOON_MS = 1000;

/** The priority of a call that an attempt at `dueAt` depends on. */
export function priorityFor(dueAt: number, now: number): Priority {
  return dueAt > now + SOON_MS ? 'low' : 'normal';
}

/** A lane's saves come one after another, so any wait for a batch would be paid several times by each of its callbacks. */
export function savePriority(accepted: Accepted | undefined, state: State, now: number): Priority {
  if (accepted?.lane) return 'high';
  return state.claimed ? 'normal' : priorityFor(state.dueAt ?? Infinity, now);
}
