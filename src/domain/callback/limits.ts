import { DAY, formatDuration, MINUTE } from '../text/duration.js';
import { type Command, type Rejection, rejectionOf } from './input.js';
import type { Request } from './request.js';

const KIB = 1024;

export const MAX_RECORD_BYTES = 1024 * KIB;
export const MAX_URL_BYTES = 8 * KIB;
export const MAX_METADATA_BYTES = 16 * KIB;
export const MAX_HEADER_BYTES = 32 * KIB;
/** In characters. A name is an id, a tenant or the like, and a text is something that is only looked up or compared. */
export const MAX_NAME_LENGTH = 256;
export const MAX_TEXT_LENGTH = 1024;
export const MAX_ATTEMPTS = 100;
export const MIN_STEP_MS = 100;
export const MAX_DELAY_MS = 366 * DAY;
export const MAX_TIMEOUT_MS = MINUTE;

/** Applies the limit on delays to `deliverAt` too. `timestamp` is the timestamp of the record. */
export function tooFarAhead(asked: Request | Command, timestamp: number): Rejection | undefined {
  const { deliverAt, delay = 0 } = asked;
  if (deliverAt === undefined || deliverAt + delay - timestamp <= MAX_DELAY_MS) return undefined;
  const time = new Date(deliverAt).toISOString() + (delay === 0 ? '' : ` with delay ${formatDuration(delay)}`);
  return rejectionOf(asked, 'invalid', `deliverAt ${time} is over the limit of 366 days ahead; write an earlier time`);
}
