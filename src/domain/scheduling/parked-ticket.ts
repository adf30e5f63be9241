import type { AcceptedCallback } from '../callback/callback.js';
import { ladderLength } from '../policy/ladder.js';
import type { Addressee } from '../ports.js';

/**
 * The ticket of a parked callback. It waits in MongoDB, where it costs nothing until it is asked for, and is removed
 * once it has been handled, as a Kafka record is committed.
 */
export interface ParkedTicket extends Addressee {
  /** The callback's key and `stateId`. */
  callback: string;
  state: string;
  version: number;
  /**
   * The destination whose backlog holds the ticket. A callback that waits for its lane is in no backlog, and has a
   * ticket only for its expiry.
   */
  destination?: string;
  parkedAt: number;
  expiresAt?: number;
  /** The destination's `downMs` when the callback was parked, and the `downMs` at which it fails as `unreachable`. */
  parkedAtDownMs: number;
  giveUpAtDownMs: number;
}

export function idOfParked({ state, version }: Pick<ParkedTicket, 'state' | 'version'>): string {
  return `${state}:${version}`;
}

/** `downMs` is the destination's present `downMs`. */
export function parkedTicketOf({ key, stateId, accepted, state }: AcceptedCallback, downMs: number): ParkedTicket {
  const { tenant, endpoint, expiresAt } = accepted.request;
  return {
    callback: key,
    state: stateId,
    version: state.version,
    tenant,
    endpoint,
    destination: state.parked === 'lane' ? undefined : state.destination,
    parkedAt: state.dueAt ?? 0,
    expiresAt,
    parkedAtDownMs: downMs,
    giveUpAtDownMs: downMs + ladderLength(accepted.policy) - (state.downMs ?? 0),
  };
}

/**
 * Returns for how long the destination has been seen down while the callback was parked. The destination's `downMs`
 * grows one probe at a time, so the difference can include time from before the parking, and is capped for that reason.
 */
export function downMsWhileParked(ticket: ParkedTicket, downMs: number, now: number): number {
  return Math.max(0, Math.min(downMs - ticket.parkedAtDownMs, now - ticket.parkedAt));
}

export function isGivenUp(ticket: ParkedTicket, downMs: number, now: number): boolean {
  return ticket.parkedAtDownMs + downMsWhileParked(ticket, downMs, now) > ticket.giveUpAtDownMs;
}
