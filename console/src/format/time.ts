const UNITS = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['m', 60_000],
  ['s', 1000],
] as const;

/** Formats a duration in its `maxUnits` largest units, as a policy spells it: `84ms`, `5s`, `1h 30m`. */
export function formatDuration(ms: number, maxUnits = 2): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 10_000 && maxUnits > 1) return `${Number((ms / 1000).toFixed(1))}s`;
  const largest = UNITS.findIndex(([, size]) => ms >= size);
  return UNITS.slice(largest, largest + maxUnits)
    .flatMap(([unit, size]) => {
      const amount = Math.floor(ms / size);
      ms -= amount * size;
      return amount > 0 ? [amount + unit] : [];
    })
    .join(' ');
}

/** Says how far a time is from now. A future time is given more precisely, since someone is waiting for it. */
export function formatRelative(aheadMs: number): string {
  if (aheadMs >= 1000) return `in ${formatDuration(aheadMs - (aheadMs % 1000))}`;
  return aheadMs > -2000 ? 'just now' : `${formatDuration(-aheadMs, 1)} ago`;
}

/** Formats a time in the user's own zone. */
export function formatTime(at: string, { zone = false } = {}): string {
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

/** Formats a time for a `datetime-local` field, which has no zone. */
export function toLocalField(at: string | null | undefined): string | undefined {
  const date = new Date(at ?? NaN);
  if (Number.isNaN(date.getTime())) return undefined;
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

export function fromLocalField(value: string | undefined): string | undefined {
  return value && new Date(value).toISOString();
}
