import type { DestinationView } from '../api/types.js';

/** From the worst to the best. */
const HEALTHS = ['down', 'failing', 'degraded', 'healthy'] as const;
export type Health = (typeof HEALTHS)[number];

export function healthOf({ breaker, attempts, failures, failingSince }: DestinationView): Health {
  if (breaker === 'open') return 'down';
  // One that has begun to acknowledge again is no longer failing, whatever its counts.
  if (failingSince !== null && failures * 2 >= attempts) return 'failing';
  return failures > 0 ? 'degraded' : 'healthy';
}

export const isFailing = (destination: DestinationView): boolean => ['down', 'failing'].includes(healthOf(destination));

/** Within one state, by name, so that rows keep their places as the counts change. */
export function worstFirst(destinations: DestinationView[]): DestinationView[] {
  const rank = (destination: DestinationView) => HEALTHS.indexOf(healthOf(destination));
  return destinations.toSorted((a, b) => rank(a) - rank(b) || nameOf(a).localeCompare(nameOf(b)));
}

export const nameOf = ({ tenant, endpoint, host }: DestinationView): string => `${tenant} ${endpoint ?? ''} ${host}`;
