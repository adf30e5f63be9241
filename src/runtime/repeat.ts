import type { Clock } from '../domain/ports.js';

/** Runs `task` repeatedly, with `everyMs` from the end of one run to the next. Returns a function that stops it. */
export function repeat(
  clock: Clock,
  everyMs: number,
  task: () => Promise<void>,
  onError: (error: unknown) => void,
): () => void {
  let stopped = false;
  const run = (): void =>
    void task()
      .catch(onError)
      .finally(() => {
        if (!stopped) cancel = clock.after(everyMs, run);
      });
  let cancel = clock.after(everyMs, run);
  return () => {
    stopped = true;
    cancel();
  };
}
