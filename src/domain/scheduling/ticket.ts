import { type Tier, tierFor } from './tiers.js';

const TICKET_FORMAT = 2;

/** "Look at this callback at `dueAt`": a ticket before it is given its tier. */
export interface TicketDraft {
  /** The callback's key and `stateId`. */
  callback: string;
  state: string;
  version: number;
  dueAt: number;
  /** Lets one tenant's tickets be read past another's, without a load. Format 1 does not have it. */
  tenant?: string;
  /** Makes it a stand-in: it counts as the record that began a slow attempt. */
  cause?: string;
}

/** A draft on a tier. It is read at `wakeAt`, and hops to another tier if that is before `dueAt`. */
export interface Ticket extends TicketDraft {
  format: number;
  wakeAt: number;
}

/** Call it at the moment of sending, each time: that is what keeps a tier's partitions in wake order. */
export function ticketFor(draft: TicketDraft, now: number): { tier: Tier; ticket: Ticket } {
  const { callback, state, version, dueAt, tenant, cause } = draft;
  const tier = tierFor(dueAt - now);
  const wakeAt = Math.min(dueAt, now + tier.ms);
  return { tier, ticket: { format: TICKET_FORMAT, callback, state, version, dueAt, wakeAt, tenant, cause } };
}
