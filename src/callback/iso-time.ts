import { DAY, HOUR, MINUTE, SECOND } from './duration.js';

let lastDay = { start: NaN, date: '' };
const padded = (value: number, digits = 2): string => String(Math.floor(value)).padStart(digits, '0');

/** As `toISOString`, several times faster: a callback needs five of these, nearly always of one day. */
export function isoTime(ms: number): string {
  const start = Math.floor(ms / DAY) * DAY;
  if (start !== lastDay.start)
    lastDay = { start, date: new Date(start).toISOString().slice(0, -'00:00:00.000Z'.length) };
  const rest = ms - start;
  const clock = `${padded(rest / HOUR)}:${padded((rest % HOUR) / MINUTE)}:${padded((rest % MINUTE) / SECOND)}`;
  return `${lastDay.date}${clock}.${padded(rest % SECOND, 3)}Z`;
}
