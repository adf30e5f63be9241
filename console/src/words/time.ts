const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

/** A length of time in its `most` largest units, spelt as in a policy: `84ms`, `5s`, `1h 30m`. */
export function span(ms: number, most = 2): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 10_000 && most > 1) return `${Number((ms / 1000).toFixed(1))}s`;
  const largest = UNITS.findIndex(([, size]) => ms >= size);
  return UNITS.slice(largest, largest + most)
    .flatMap(([unit, size]) => {
      const amount = Math.floor(ms / size);
      ms -= amount * size;
      return amount > 0 ? [amount + unit] : [];
    })
    .join(' ');
}

/** How far a time is from now. One to come is given more finely, since someone is waiting for it. */
export function relative(aheadMs: number): string {
  if (aheadMs >= 1000) return `in ${span(aheadMs - (aheadMs % 1000))}`;
  return aheadMs > -2000 ? 'just now' : `${span(-aheadMs, 1)} ago`;
}

/** In the reader's own zone. */
export function moment(at: string, { zone = false } = {}): string {
  const date = new Date(at);
  return date.toLocaleString('en-US', {
    year: date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric',
    month: 'short',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    second: '2-digit',
    hourCycle: 'h23',
    timeZoneName: zone ? 'short' : undefined,
  });
}

/** For a `datetime-local` field, which knows no zone. */
export function toLocalField(at: string | null | undefined): string | undefined {
  const date = new Date(at ?? NaN);
  if (Number.isNaN(date.getTime())) return undefined;
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

export function fromLocalField(value: string | undefined): string | undefined {
  return value && new Date(value).toISOString();
}
