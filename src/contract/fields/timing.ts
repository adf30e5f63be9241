import { z } from 'zod';
import { formatDuration, parseDuration } from '../../domain/text/duration.js';
import { isImplausiblyEarly, isUnsetTime, parseTime, timeAdvice } from './parse-time.js';
import { FieldError, field } from './field-error.js';

function durationAdvice(written: unknown): string {
  const count = typeof written === 'string' || typeof written === 'number' ? String(written).trim() : '';
  if (/^-?[\d.]{1,20}$/.test(count)) return `has no unit; write "${count}ms" or "${count}s"`;
  const parts = count.split(/[\s,]+/, 2);
  if (parts.length > 1 && parts.every((part) => parseDuration(part) !== undefined)) {
    return 'is several durations; write one, or in a ladder each as an item of its own';
  }
  return 'is not a duration; write one such as 500ms, 5s, 1h30m, 7d or PT5S (a month or a year in days)';
}

export function duration(minMs: number, maxMs: number) {
  const wire = z.string({ error: ({ input }) => durationAdvice(input) }).meta({ examples: ['5s', '1h30m', 'PT5S'] });
  return field(wire, (written) => {
    const ms = parseDuration(written);
    if (ms === undefined) return new FieldError(durationAdvice(written));
    if (ms > maxMs) return new FieldError(`is over the limit of ${formatLimit(maxMs)}; write that or less`);
    return ms < minMs ? new FieldError(`is under the limit of ${formatLimit(minMs)}; write that or more`) : ms;
  });
}

const formatLimit = (ms: number): string => (ms === 60_000 ? '60s' : formatDuration(ms));

export const time = field(z.union([z.string(), z.number()], timeAdvice('')), (written) => {
  if (isUnsetTime(written)) return undefined;
  const ms = parseTime(written);
  if (ms === undefined) return new FieldError(timeAdvice(written));
  return isImplausiblyEarly(ms)
    ? new FieldError('is before 1973; check that its producer does not take epoch seconds for milliseconds')
    : ms;
});
