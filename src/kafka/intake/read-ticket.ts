import type { Ticket } from '../../domain/scheduling/ticket.js';

const KEY = /^[\da-f]{32}$/;
const STATE_ID = /^[\da-f]{24}$/;

/** Nothing if it is not one. A later format is read for the fields that this one has, so releases can run side by side. */
export function readTicket(value: Buffer): Ticket | undefined {
  try {
    const { format, callback, state, version, dueAt, wakeAt, tenant, cause } = JSON.parse(value.toString()) as Ticket;
    const isTicket =
      typeof callback === 'string' &&
      typeof state === 'string' &&
      KEY.test(callback) &&
      STATE_ID.test(state) &&
      Number.isInteger(version) &&
      Number.isFinite(dueAt) &&
      Number.isFinite(wakeAt) &&
      wakeAt <= dueAt &&
      (tenant === undefined || typeof tenant === 'string') &&
      (cause === undefined || typeof cause === 'string');
    return isTicket ? { format, callback, state, version, dueAt, wakeAt, tenant, cause } : undefined;
  } catch {
    return undefined;
  }
}
