import type { Accepted, State } from '../callback/callback.js';
import { HOUR } from '../text/duration.js';
import { ended } from '../callback/lifecycle.js';

/** A callback that was stored this long before a removal is older than the removal, whatever the clock skew. */
const MAX_SKEW_MS = 10_000;
/** If a record is dated this long after a removal, its low offset only means that the topic has been recreated. */
const MAX_AHEAD_MS = HOUR;

/**
 * No callback is stored with this version. A ticket that has it only asks whether the callback's tenant has been
 * removed.
 */
export const REMOVAL_TICKET_VERSION = 0;

/** The latest removal of a tenant. It is kept when the name is registered again. */
export interface Removal {
  at: number;
  /** The end offset of each partition of `requested` at that time. It is absent if Kafka could not be reached. */
  ends?: number[];
  /** Set once each of the tenant's open callbacks has been given a ticket that ends it. */
  isSettled?: true;
}

/** Whether the request was written before the removal. Offsets decide, since a producer can get timestamps wrong. */
export function precedesRemoval({ requestedAt, read }: Accepted, { at, ends }: Removal): boolean {
  if (!read) return requestedAt < at + MAX_AHEAD_MS;
  if (!ends) return Math.min(requestedAt, read.at) <= at;
  if (read.at < at - MAX_SKEW_MS) return true;
  return read.offset < (ends[read.partition] ?? 0) && (read.stamp ?? requestedAt) < at + MAX_AHEAD_MS;
}

/** Returns the state to save in place of the open state `next`, when the callback's tenant has been removed. */
export function endedByRemoval(next: State, now: number): State {
  return { ...ended(next, 'failed', { cause: next.cause!, now }, 'tenant_removed'), version: next.version };
}
