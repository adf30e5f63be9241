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
  /** Whose backlog it is in. A callback that waits for its lane is in none, and has a ticket only for its expiry. */
  destination?: string;
  parkedAt: number;
  expiresAt?: number;
  /** The destination's `downMs` when it was parked, and that at which its callback is given up as `unreachable`. */
  parkedAtDownMs: number;
  giveUpAtDownMs: number;
}

export function idOfParked({ state, version }: Pick<ParkedTicket, 'state' | 'version'>): string {
  return `${state}:${version}`;
}

/** `downMs` is the destination's at this moment. */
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
 * For how long its destination has been seen down while it was parked. The destination's `downMs` grows a probe at a
 * time, so it can include a moment from before the parking.
 */
export function downMsWhileParked(ticket: ParkedTicket, downMs: number, now: number): number {
  return Math.max(0, Math.min(downMs - ticket.parkedAtDownMs, now - ticket.parkedAt));
}

export function isGivenUp(ticket: ParkedTicket, downMs: number, now: number): boolean {
  return ticket.parkedAtDownMs + downMsWhileParked(ticket, downMs, now) > ticket.giveUpAtDownMs;
}
