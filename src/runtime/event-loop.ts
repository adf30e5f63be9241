import { performance } from 'node:perf_hooks';

const WINDOW_MS = 250;
const BUSY_SHARE = 0.8;

/** Returns a function that says whether the event loop has been busy lately. It needs no timer. */
export function watchEventLoop(): () => boolean {
  let before = performance.eventLoopUtilization();
  let busy = false;
  return () => {
    const since = performance.eventLoopUtilization(before);
    if (since.idle + since.active < WINDOW_MS) return busy;
    before = performance.eventLoopUtilization();
    return (busy = since.utilization > BUSY_SHARE);
  };
}
