import { type Tier, tierFor } from './tiers.js';

const TICKET_FORMAT = 1;

/** "Look at this callback at `dueAt`." */
export interface Reminder {
  /** The callback's key and `stateId`. */
  callback: string;
  state: string;
  version: number;
  dueAt: number;
  /** Makes it a stand-in: it counts as the record that began a slow attempt. */
  cause?: string;
}

/** A reminder on a tier. It is read at `wakeAt`, and hops to another tier if that is before `dueAt`. */
export interface Ticket extends Reminder {
  format: number;
  wakeAt: number;
}

/** Call it at the moment of sending, each time: that is what keeps a tier's partitions in wake order. */
export function ticketFor(reminder: Reminder, now: number): { tier: Tier; ticket: Ticket } {
  const { callback, state, version, dueAt, cause } = reminder;
  const tier = tierFor(dueAt - now);
  const wakeAt = Math.min(dueAt, now + tier.ms);
  return { tier, ticket: { format: TICKET_FORMAT, callback, state, version, dueAt, wakeAt, cause } };
}
