import { createStore } from '../store.js';
import { moment, relative } from '../words/time.js';

const now = createStore(Date.now());
setInterval(() => now.set(Date.now()), 1000);

/** The time, anew each second. */
export function useNow(): number {
  now.use();
  return Date.now();
}

export function Ago({ at }: { at: string }) {
  return (
    <time dateTime={at} title={moment(at, { zone: true })}>
      {relative(Date.parse(at) - useNow())}
    </time>
  );
}

export function Moment({ at }: { at: string }) {
  return (
    <time dateTime={at} title={at}>
      {moment(at)}
    </time>
  );
}
