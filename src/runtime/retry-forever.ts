import type { Clock } from '../domain/ports.js';
import { sleep, systemClock } from './clock.js';

const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 2000;

/** Calls `task` until it succeeds, with back-off. `onError` is called for each failure, and may throw to give up. */
export async function retryForever<T>(
  task: () => Promise<T>,
  onError: (error: unknown) => void,
  clock: Clock = systemClock,
): Promise<T> {
  for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
    try {
      return await task();
    } catch (error) {
      onError(error);
    }
    await sleep(clock, waitMs);
  }
}
