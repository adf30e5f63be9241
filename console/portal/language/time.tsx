import { useNow } from '../../src/ui/display/time.js';
import { t } from './language.js';

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
  ['second', 1000],
] as const;

/** In the browser's own time zone. */
export function formatTime(at: string, { seconds = false } = {}): string {
  const date = new Date(at);
  return date.toLocaleString(t.tag, {
    year: date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric',
    month: 'short',
    day: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    second: seconds ? '2-digit' : undefined,
    hourCycle: 'h23',
  });
}

/** Such as "in 5 minutes" or "2 hours ago". */
export function useRelativeTime(): (at: string) => string {
  const now = useNow();
  return (at) => {
    const aheadMs = Date.parse(at) - now;
    const [unit, size] = UNITS.find(([, ms]) => Math.abs(aheadMs) >= ms) ?? UNITS[3];
    return new Intl.RelativeTimeFormat(t.tag).format(Math.round(aheadMs / size), unit);
  };
}

export function Time({ at }: { at: string }) {
  return (
    <time dateTime={at} title={at}>
      {formatTime(at, { seconds: true })}
    </time>
  );
}
