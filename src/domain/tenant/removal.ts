import type { Accepted, State } from '../callback/callback.js';
import { HOUR } from '../text/duration.js';
import { ended } from '../callback/lifecycle.js';

/** A callback that was stored this long before a removal is older than it, whatever the two clocks say. */
const MOST_SKEW_MS = 10_000;
/** A record that is dated this long after a removal has a low offset only because its topic has been made anew. */
const MOST_AHEAD_MS = HOUR;

/** No callback is stored with this version. A ticket for it only asks whether the callback's tenant has been removed. */
export const REMOVAL_TICKET_VERSION = 0;

/** The latest removal of a tenant. It is kept when the name is registered again. */
export interface Removal {
  at: number;
  /** Where each partition of `requested` ended then. Absent if Kafka was away. */
  ends?: number[];
  /** Each of its open callbacks has been given a ticket that ends it. */
  isSettled?: true;
}

/** Whether the request was written before the removal. Offsets decide, since a producer can get timestamps wrong. */
export function precedesRemoval({ requestedAt, read }: Accepted, { at, ends }: Removal): boolean {
  if (!read) return requestedAt < at + MOST_AHEAD_MS;
  if (!ends) return Math.min(requestedAt, read.at) <= at;
  if (read.at < at - MOST_SKEW_MS) return true;
  return read.offset < (ends[read.partition] ?? 0) && (read.stamp ?? requestedAt) < at + MOST_AHEAD_MS;
}

/** What is saved in place of the open state `next`, if the callback's tenant has been removed. */
export function endedByRemoval(next: State, now: number): State {
  return { ...ended(next, 'failed', { cause: next.cause!, now }, 'tenant_removed'), version: next.version };
}
