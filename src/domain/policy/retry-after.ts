import { DAY, SECOND } from '../text/duration.js';

const HTTP_DATE = /^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? .+ \d\d:\d\d:\d\d /;

/**
 * Returns how long a `Retry-After` header asks us to wait, up to 24 h, or undefined if it is malformed or in the past.
 */
export function retryAfterMs(header: string | undefined, now: number): number | undefined {
  const text = header?.trim() ?? '';
  const ms = /^\d+$/.test(text) ? Number(text) * SECOND : httpDate(text) - now;
  return ms > 0 ? Math.min(ms, DAY) : undefined;
}

/** Date.parse finds a date in nearly anything, `-3` included, and reads the oldest of HTTP's three forms as local time. */
function httpDate(text: string): number {
  if (!HTTP_DATE.test(text)) return NaN;
  return Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text);
}
