import { createStore } from '../../store.js';
import { formatTime, formatRelative } from '../../format/time.js';

const now = createStore(Date.now());
setInterval(() => now.set(Date.now()), 1000);

/** Returns the present time, and renders the component again each second. */
export function useNow(): number {
  now.use();
  return Date.now();
}

export function Ago({ at }: { at: string }) {
  return (
    <time dateTime={at} title={formatTime(at, { zone: true })}>
      {formatRelative(Date.parse(at) - useNow())}
    </time>
  );
}

export function Timestamp({ at }: { at: string }) {
  return (
    <time dateTime={at} title={at}>
      {formatTime(at)}
    </time>
  );
}
