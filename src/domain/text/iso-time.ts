import { MINUTE } from './duration.js';

/** The text of some minutes, up to their seconds. */
const minutes = new Map<number, string>();
const MOST_MINUTES = 64;

/** As `toISOString`, several times faster: a callback needs five of these, nearly always of a few minutes. */
export function isoTime(ms: number): string {
  const minute = Math.floor(ms / MINUTE);
  let start = minutes.get(minute);
  if (start === undefined) {
    if (minutes.size >= MOST_MINUTES) minutes.clear();
    minutes.set(minute, (start = new Date(minute * MINUTE).toISOString().slice(0, -'00.000Z'.length)));
  }
  const digits = String(100_000 + Math.floor(ms - minute * MINUTE));
  return `${start}${digits.slice(1, 3)}.${digits.slice(3)}Z`;
}
