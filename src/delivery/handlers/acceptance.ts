import type { Accepted } from '../../domain/callback/callback.js';
import { choosePolicy } from '../../domain/policy/choose-policy.js';
import { digest } from '../../domain/callback/ids.js';
import { type Rejection, rejectionOf } from '../../domain/callback/input.js';
import { tooFarAhead } from '../../domain/callback/limits.js';
import type { Request } from '../../domain/callback/request.js';
import type { RawRecord } from '../../domain/callback/record.js';
import type { Ports } from '../ports.js';

export function laneOf({ tenant, orderingKey }: Request): string | undefined {
  return orderingKey === undefined ? undefined : digest(JSON.stringify([tenant, orderingKey]));
}

/** Works out the part of a callback that never changes, or says why the request is rejected. */
export function accept(
  { clock, directory, policies }: Pick<Ports, 'clock' | 'directory' | 'policies'>,
  request: Request,
  hash: string,
  record: RawRecord,
): Accepted | Rejection {
  const tooFar = tooFarAhead(request, record.timestamp);
  if (tooFar) return tooFar;
  const policy = choosePolicy(policies, request, directory.policyOf(request));
  if ('reason' in policy) return rejectionOf(request, policy.reason, policy.message);
  const lane = laneOf(request);
  return {
    request,
    bodyBytes: request.body?.length ?? 0,
    hash,
    policy,
    requestedAt: record.timestamp,
    read: { partition: record.partition, offset: record.offset, stamp: record.stamp, at: clock.now() },
    lane: lane === undefined ? undefined : { name: lane, offset: record.offset },
    traceparent: record.traceparent,
  };
}
