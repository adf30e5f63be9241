import { type Tier, tierFor } from './tiers.js';

const TICKET_FORMAT = 2;

/** A ticket before it is given its tier. It says: "Look at this callback at `dueAt`." */
export interface TicketDraft {
  /** The callback's key and `stateId`. */
  callback: string;
  state: string;
  version: number;
  dueAt: number;
  /** Lets the reader queue tickets by tenant without loading their callbacks. Tickets of format 1 do not have it. */
  tenant?: string;
  /** Set on a stand-in: the ticket then counts as this record, which began a slow attempt. */
  cause?: string;
}

/** A ticket on a tier. It is read at `wakeAt`, and hops to another tier if that is before `dueAt`. */
export interface Ticket extends TicketDraft {
  format: number;
  wakeAt: number;
}

/**
 * Call this at the moment of each send, retries included. That is what keeps a tier's partitions ordered by `wakeAt`.
 */
export function ticketFor(draft: TicketDraft, now: number): { tier: Tier; ticket: Ticket } {
  const { callback, state, version, dueAt, tenant, cause } = draft;
  const tier = tierFor(dueAt - now);
  const wakeAt = Math.min(dueAt, now + tier.ms);
  return { tier, ticket: { format: TICKET_FORMAT, callback, state, version, dueAt, wakeAt, tenant, cause } };
}
