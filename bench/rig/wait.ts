import { setTimeout as sleep } from 'node:timers/promises';

/** With no progress for this long, what is still missing counts as lost. */
export const STALLED_AFTER_MS = 90_000;

/** Whether `condition` came true in time. */
export async function reached(
  condition: () => boolean | Promise<boolean>,
  timeoutMs: number,
  everyMs = 10,
): Promise<boolean> {
  for (const deadline = Date.now() + timeoutMs; !(await condition()); await sleep(everyMs)) {
    if (Date.now() > deadline) return false;
  }
  return true;
}
