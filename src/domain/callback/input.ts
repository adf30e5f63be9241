import type { Matched } from '../replay/condition.js';
import type { Issuer } from '../commands/command-log.js';
import type { Expectation } from '../commands/expectation.js';
import type { Request } from './request.js';

export interface Command {
  action: 'cancel' | 'reschedule' | 'retry';
  tenant: string;
  id: string;
  commandId?: string;
  deliverAt?: number;
  delay?: number;

  // Only the API's own topic may carry the fields that follow.
  by?: Issuer;
  /** Tells a repeat of a call from another call with the same `Idempotency-Key`. */
  bodyHash?: string;
  /** A new address, with `retry`. */
  url?: string;
  /** That address, encrypted. While this is set, `url` has masks in place of its credentials. */
  sealedUrl?: string;
  /** That address is for one round only. */
  once?: boolean;
  /** With a new address for a callback to an endpoint: identifies the endpoint's present URL. */
  endpointUrlHash?: string;
  /** Makes a `retry` conditional on the stage that its caller saw. */
  expected?: Expectation;
  /** Makes a replay's `retry` conditional on the state that the replay matched. */
  matched?: Matched;
}

export const REJECTION_REASONS = [
  'invalid',
  'undecodable',
  'too_large',
  'conflict',
  'unknown_policy',
  'unknown_endpoint',
  'unknown_callback',
] as const;
export type RejectionReason = (typeof REJECTION_REASONS)[number];

/** Says why a record can't be used, and identifies the record as far as it could be read. */
export interface Rejection {
  reason: RejectionReason;
  /** Names the field, the value and what to write instead. It holds no credential. */
  message: string;
  id?: string;
  tenant?: string;
  reference?: string;
  type?: string;
}

/** The result of reading a record from `requested` or `internal.command`. */
export type Input =
  | { kind: 'request'; request: Request }
  | { kind: 'command'; command: Command }
  | { kind: 'rejection'; rejection: Rejection };

/** Builds the rejection of a request or a command that could be read. */
export function rejectionOf(
  { id, tenant, reference, type }: Pick<Rejection, 'id' | 'tenant' | 'reference' | 'type'>,
  reason: RejectionReason,
  message: string,
): Rejection {
  return { reason, message, id, tenant, reference, type };
}
