import { type AcceptedCallback, isOpen } from '../../domain/callback/callback.js';
import type { DestinationState } from '../../domain/destination/health.js';

/** What keeps an open callback's next attempt from being made on time. The first that applies is given. */
export const OBSTACLES = [
  'tenant_removed',
  'expiry',
  'endpoint_removed',
  'everything_paused',
  'tenant_paused',
  'endpoint_disabled',
  'endpoint_paused',
  'earlier_callback',
  'destination_down',
  'destination_throttled',
  'destination_busy',
] as const;
export type Obstacle = (typeof OBSTACLES)[number];

/** Where a callback's next attempt goes. */
export interface NextRoute {
  /** With its credentials. */
  url: string;
  host: string;
  /** Set if `url` is an operator's: the URL that it stands in for, and whether for this round only. */
  replaces?: { url: string; once: boolean };
  /** False if `url` is at another origin than the one that the request's and the endpoint's credentials are for. */
  withCredentials: boolean;
}

/** The part of a callback's view that is not stored with it, because it depends on how things stand at this moment. */
export interface NextAttempt {
  /** Absent for a fan-out, and if the callback can never be sent again. */
  route?: NextRoute;
  blockedBy?: Obstacle;
  /** The id of the callback that has the turn in its lane, if that is another one. */
  behind?: string;
  /** For a fan-out: the host that each of its open callbacks goes to, by key. */
  hosts?: ReadonlyMap<string, string>;
}

export interface Surroundings {
  /** A removal or a pause that concerns the callback. */
  registration?: Obstacle;
  isBehindAnother: boolean;
  destination?: DestinationState;
}

export function obstacleOf({ accepted, state }: AcceptedCallback, surroundings: Surroundings): Obstacle | undefined {
  const { registration, isBehindAnother, destination } = surroundings;
  if (!isOpen(state) || state.claimed) return undefined;
  if (registration === 'tenant_removed') return registration;
  if ((state.dueAt ?? 0) >= (accepted.request.expiresAt ?? Infinity)) return 'expiry';
  if (registration) return registration;
  if (isBehindAnother) return 'earlier_callback';
  if (destination === 'down' || destination === 'throttled') return `destination_${destination}`;
  return state.parked === 'destination' ? 'destination_busy' : undefined;
}
