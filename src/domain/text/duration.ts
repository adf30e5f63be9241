export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
const WEEK = 7 * DAY;

const SPELLINGS: [ms: number, names: string][] = [
  [1, 'ms millis millisecond milliseconds'],
  [SECOND, 's sec secs second seconds'],
  [MINUTE, 'm min mins minute minutes'],
  [HOUR, 'h hr hrs hour hours'],
  [DAY, 'd day days'],
  [WEEK, 'w week weeks'],
];
const UNITS = new Map(SPELLINGS.flatMap(([ms, names]) => names.split(' ').map((name) => [name, ms] as const)));

const MAX_LENGTH = 64;
const PLAIN = /^(?:\d+(?:\.\d+)? ?[a-z]+ ?)+$/i;
const PART = /([\d.]+) ?([a-z]+)/gi;
// Java gives each part a sign of its own. Years and months have no fixed length, so they are accepted only as zero.
const N = String.raw`(-?\d+(?:\.\d+)?)`;
const ISO = new RegExp(`^P(?=.)(?:0Y)?(?:0M)?(?:${N}W)?(?:${N}D)?(?:T(?=.)(?:${N}H)?(?:${N}M)?(?:${N}S)?)?$`, 'i');
const ISO_UNITS = [WEEK, DAY, HOUR, MINUTE, SECOND];

/**
 * Parses `500ms`, `1h30m`, `-5m` or `PT5S` into milliseconds. Returns undefined for any other text, even a bare number.
 */
export function parseDuration(written: string): number | undefined {
  const text = written.trim();
  if (text.length > MAX_LENGTH) return undefined;
  const unsigned = text.replace(/^[+-]/, '');
  const ms = Math.round(PLAIN.test(unsigned) ? plainMs(unsigned) : isoMs(unsigned));
  if (Number.isNaN(ms)) return undefined;
  return text.startsWith('-') ? 0 - ms : ms + 0;
}

/** Each unit must be smaller than the one before: `5s 30s 2m` is a ladder that lacks its commas, not 2m35s. */
function plainMs(text: string): number {
  let ms = 0;
  let previous = Infinity;
  for (const [, count, name = ''] of text.matchAll(PART)) {
    // A capital M could mean months, so it is refused.
    const unit = UNITS.get(name === 'M' ? name : name.toLowerCase());
    if (unit === undefined || unit >= previous) return NaN;
    ms += Number(count) * unit;
    previous = unit;
  }
  return ms;
}

function isoMs(text: string): number {
  const parts = ISO.exec(text);
  return parts ? ISO_UNITS.reduce((ms, unit, index) => ms + Number(parts[index + 1] ?? 0) * unit, 0) : NaN;
}

const PRINTED_UNITS = Object.entries({ d: DAY, h: HOUR, m: MINUTE, s: SECOND, ms: 1 });

/** Formats a duration in a form that `parseDuration` reads back, such as `1h30m`. */
export function formatDuration(ms: number): string {
  let left = Math.abs(Math.round(ms));
  let text = '';
  for (const [name, unit] of PRINTED_UNITS) {
    if (left >= unit) text += `${Math.floor(left / unit)}${name}`;
    left %= unit;
  }
  return text === '' ? '0s' : ms < 0 ? `-${text}` : text;
}
