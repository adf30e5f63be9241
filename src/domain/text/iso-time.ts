import { MINUTE } from './duration.js';

/** A cache of recent minutes, each formatted up to its seconds. */
const minutes = new Map<number, string>();
const MAX_CACHED_MINUTES = 64;

/**
 * Gives the same text as `toISOString`, several times faster. Each callback formats five times, and nearly all of them
 * fall in the same few minutes.
 */
export function isoTime(ms: number): string {
  const minute = Math.floor(ms / MINUTE);
  let start = minutes.get(minute);
  if (start === undefined) {
    if (minutes.size >= MAX_CACHED_MINUTES) minutes.clear();
    minutes.set(minute, (start = new Date(minute * MINUTE).toISOString().slice(0, -'00.000Z'.length)));
  }
  const digits = String(100_000 + Math.floor(ms - minute * MINUTE));
  return `${start}${digits.slice(1, 3)}.${digits.slice(3)}Z`;
}
