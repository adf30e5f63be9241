import type { DestinationView } from '../api/types.js';

/** Ordered from the worst to the best. */
const HEALTHS = ['disabled', 'down', 'throttled', 'failing', 'degraded', 'healthy'] as const;
export type Health = (typeof HEALTHS)[number];

/**
 * Refines the API's state with `degraded`: a destination that acknowledges most attempts but not all, whatever its last
 * attempt was.
 */
export function healthOf({ state, attempts, failures }: DestinationView): Health {
  if (state === 'failing') return failures * 2 >= attempts ? 'failing' : 'degraded';
  return state === 'healthy' && failures > 0 ? 'degraded' : state;
}

export const isFailing = (destination: DestinationView): boolean =>
  !['degraded', 'healthy'].includes(healthOf(destination));

/** Within one state the order is by name, so that rows keep their places as the counts change. */
export function worstFirst(destinations: DestinationView[]): DestinationView[] {
  const rank = (destination: DestinationView) => HEALTHS.indexOf(healthOf(destination));
  return destinations.toSorted((a, b) => rank(a) - rank(b) || nameOf(a).localeCompare(nameOf(b)));
}

export const nameOf = ({ tenant, endpoint, host }: DestinationView): string => `${tenant} ${endpoint ?? ''} ${host}`;
