import type { Clock } from '../domain/ports.js';

export const systemClock: Clock = {
  now: Date.now,
  random: Math.random,
  after(ms, task) {
    const at = Date.now() + ms;
    // Node's timers count from the start of the event loop's iteration, so they can fire early by the wall clock.
    const check = (): void => {
      const left = at - Date.now();
      if (left > 0) timer = setTimeout(check, left);
      else task();
    };
    let timer = setTimeout(check, ms);
    return () => clearTimeout(timer);
  },
};

export function sleep(clock: Clock, ms: number): Promise<void> {
  return new Promise((resolve) => clock.after(ms, resolve));
}
