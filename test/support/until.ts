import { setTimeout as sleep } from 'node:timers/promises';

type Falsy = false | null | undefined | 0 | '';

export interface WaitOptions {
  timeoutMs?: number;
  everyMs?: number;
  /** Names what is awaited, for the error message. The default is the condition's source. */
  what?: string;
}

/** Polls until `condition` returns something truthy, and returns that. If it throws, the wait ends with that error. */
export async function until<T>(
  condition: () => T | Falsy | Promise<T | Falsy>,
  { timeoutMs = 45_000, everyMs = 50, what = String(condition) }: WaitOptions = {},
): Promise<T> {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(everyMs)) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Timed out after ${timeoutMs / 1000} s waiting for ${what}`);
  }
}
