import { DAY, HOUR, MINUTE, SECOND } from '../../domain/text/duration.js';

const LAST_MS = Date.UTC(9999, 11, 31, 23, 59, 59, 999);
/** A smaller number would be a time before March 1973, so it is more likely a delay or a date such as 20260301. */
const FIRST_SECOND = 100_000_000;
/** Payment platforms write a local time as yyyyMMddHHmm[ss]. As an epoch time, that would be after the year 2600. */
const COMPACT = /^(20\d\d)(0[1-9]|1[0-2])([0-3]\d)([0-2]\d)([0-5]\d)([0-5]\d)?$/;
const MAX_LENGTH = 100;
const EPOCH = /^-?\d+(?:\.\d+)?$/;
// Matches RFC 3339 and the variants of Java, Python and SQL: no seconds, a short offset, a zone's name in brackets.
const CALENDAR = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(?::([0-5]\d|60)(?:[.,](\d+))?)? ?(.*)$/i;
const ZONE = /^(?:Z|UTC|GMT|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?)(?:\[[\w/+:-]+\])?$/i;

/**
 * Parses RFC 3339, epoch seconds or epoch milliseconds into epoch milliseconds. Returns undefined for anything else,
 * and for a time with no zone. A fraction of a millisecond is rounded up, so that nothing happens early.
 */
export function parseTime(written: string | number): number | undefined {
  if (typeof written === 'number') return fromEpoch(written);
  const text = written.trim();
  if (text.length > MAX_LENGTH) return undefined;
  return EPOCH.test(text) ? fromEpoch(Number(text)) : fromCalendar(text);
}

/** The two units can be told apart: a number small enough to be seconds would, as milliseconds, be before 1979. */
function fromEpoch(count: number): number | undefined {
  if (count < FIRST_SECOND || COMPACT.test(String(count))) return undefined;
  const isSeconds = count <= LAST_MS / SECOND;
  // Rounding to microseconds first drops the error of the binary fraction.
  const ms = Math.ceil(isSeconds ? Number((count * SECOND).toFixed(3)) : count);
  return ms <= LAST_MS ? ms : undefined;
}

function fromCalendar(text: string): number | undefined {
  const [, date, clock, seconds = '0', fraction = '', zone = ''] = CALENDAR.exec(text) ?? [];
  const offset = ZONE.exec(zone);
  const minute = new Date(`${date}T${clock}Z`);
  // Date silently turns 30 February into 2 March, so the day is compared.
  if (!offset || minute.getUTCDate() !== Number(date?.slice(-2))) return undefined;
  const [, sign, hours = '0', minutes = '0'] = offset;
  const ahead = (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
  const ms = Math.ceil(Number(`${fraction.padEnd(3, '0').slice(0, 3)}.${fraction.slice(3)}`));
  return Math.min(minute.getTime() + Number(seconds) * SECOND + ms - ahead, LAST_MS);
}

const YEAR_ONE_MS = Date.parse('0001-01-01T00:00:00Z');
const YEAR_TWO_MS = Date.parse('0002-01-01T00:00:00Z');
// A time zone can move the first instant of the year 1 into the day before.
const inYearOne = (ms: number): boolean => ms >= YEAR_ONE_MS - DAY && ms < YEAR_TWO_MS;

/** Midnight on the first day of 1970, with any zone or none. */
const EPOCH_MIDNIGHT = /^1970-01-01[T ]00:00(?::00(?:[.,]0+)?)?(?![:.,\d])/i;

/**
 * Recognises the value that serializers write for a time that was never set: Go and .NET write the year 1, and Protobuf
 * and Avro the start of 1970. Either may come in any format or zone.
 */
export function isUnsetTime(written: string | number): boolean {
  const text = String(written).trim();
  if (!EPOCH.test(text))
    return /^(?:0001-|0000-12-31)/.test(text) || EPOCH_MIDNIGHT.test(text) || parseTime(text) === 0;
  const count = Number(text);
  return count === 0 || inYearOne(count) || inYearOne(count * SECOND);
}

/** A time before 1973 comes from writing epoch seconds into a field for milliseconds. No request means it. */
export function isImplausiblyEarly(ms: number): boolean {
  return ms < FIRST_SECOND * SECOND;
}

/** Says why `parseTime` failed and what to write. In the message, the text follows the field's name and value. */
export function timeAdvice(written: string | number): string {
  const text = String(written).trim();
  const spelled = text.replace(COMPACT, '$1-$2-$3T$4:$5:$6').replace(/:$/, '');
  const whole = /^\d{4}-\d\d-\d\d$/.test(spelled) ? `${spelled}T00:00` : spelled;
  if (parseTime(`${whole}Z`) !== undefined) {
    const local = whole.replace(' ', 'T') + (whole.length === 16 ? ':00' : '');
    return `has no time zone; write ${local}Z, or with an offset such as ${local}+08:00`;
  }
  if (EPOCH.test(text) && Number(text) < FIRST_SECOND) {
    return 'is before 1973 as an epoch time; write one such as 2026-03-01T10:00:00+08:00, or a wait as delay';
  }
  if (EPOCH.test(text)) return 'is past the year 9999; write epoch seconds or milliseconds, not a finer unit';
  return 'is not a time; write one such as 2026-03-01T10:00:00+08:00, or epoch seconds or milliseconds';
}
