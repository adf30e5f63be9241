import type { DestinationView } from '../api/types.js';

/** Ordered from the worst to the best. */
const HEALTHS = ['heldUp', 'down', 'throttled', 'failing', 'refused', 'disabled', 'degraded', 'healthy'] as const;
export type Health = (typeof HEALTHS)[number];

/**
 * Refines the API's state. `heldUp` and `refused` are our own doing, and a `degraded` destination has acknowledged its
 * last attempt, but not all the recent ones.
 */
export function healthOf({ state, fault, lastError, ownFault, failures }: DestinationView): Health {
  if (fault === 'ours') return lastError === 'blocked_address' && !ownFault ? 'refused' : 'heldUp';
  return state === 'healthy' && failures > 0 ? 'degraded' : state;
}

/** Within one state the order is by name, so that rows keep their places as the counts change. */
export function worstFirst(destinations: DestinationView[]): DestinationView[] {
  const rank = (destination: DestinationView) => HEALTHS.indexOf(healthOf(destination));
  return destinations.toSorted((a, b) => rank(a) - rank(b) || nameOf(a).localeCompare(nameOf(b)));
}

export const nameOf = ({ tenant, endpoint, host }: DestinationView): string => `${tenant} ${endpoint ?? ''} ${host}`;
