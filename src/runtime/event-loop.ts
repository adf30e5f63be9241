import { performance } from 'node:perf_hooks';

const WINDOW_MS = 250;
const BUSY_SHARE = 0.8;
/** Below this share, the thread has time to spare for small batches. */
const SPARE_BELOW_SHARE = 0.4;

/** Returns a function that says whether the event loop has been busy for more than `share` lately. It needs no timer. */
export function watchEventLoop(share = BUSY_SHARE): () => boolean {
  let before = performance.eventLoopUtilization();
  let busy = false;
  return () => {
    const since = performance.eventLoopUtilization(before);
    if (since.idle + since.active < WINDOW_MS) return busy;
    before = performance.eventLoopUtilization();
    return (busy = since.utilization > share);
  };
}

const hasLittleToSpare = watchEventLoop(SPARE_BELOW_SHARE);

/**
 * A wait for a larger batch saves CPU and adds to the latency. Returns `ms` while the CPU is needed, and otherwise 0.
 */
export function waitIfBusy(ms: number): number {
  return hasLittleToSpare() ? ms : 0;
}
