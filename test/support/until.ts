import { setTimeout as sleep } from 'node:timers/promises';

type Falsy = false | null | undefined | 0 | '';

export interface Patience {
  timeoutMs?: number;
  everyMs?: number;
  /** Names what is awaited in the failure. By default, the condition's source does. */
  what?: string;
}

/** Polls until `condition` gives something truthy, and returns that. An error that it throws ends the wait. */
export async function until<T>(
  condition: () => T | Falsy | Promise<T | Falsy>,
  { timeoutMs = 45_000, everyMs = 50, what = String(condition) }: Patience = {},
): Promise<T> {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(everyMs)) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Waited ${timeoutMs / 1000} s in vain for ${what}`);
  }
}
