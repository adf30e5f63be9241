import { setTimeout as sleep } from 'node:timers/promises';

/** After this long with no progress, whatever is still missing counts as lost. */
export const STALLED_AFTER_MS = 90_000;

/** Polls `condition`, and returns whether it came true in time. */
export async function waitFor(
  condition: () => boolean | Promise<boolean>,
  timeoutMs: number,
  everyMs = 10,
): Promise<boolean> {
  for (const deadline = Date.now() + timeoutMs; !(await condition()); await sleep(everyMs)) {
    if (Date.now() > deadline) return false;
  }
  return true;
}
