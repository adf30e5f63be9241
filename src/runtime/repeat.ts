import type { Clock } from '../domain/ports.js';

/** Runs `task` again `everyMs` after each run has ended. Returns a way to stop it. */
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
