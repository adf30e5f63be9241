import TinyQueue from 'tinyqueue';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const START = Date.UTC(2026, 0, 1);

/** Virtual time, which jumps from one event to the next. */
export class Time {
  now = START;
  private count = 0;
  private readonly events = new TinyQueue<{ at: number; order: number; task: () => void }>(
    [],
    (a, b) => a.at - b.at || a.order - b.order,
  );

  at(at: number, task: () => void) {
    this.events.push({ at: Math.max(this.now, Math.ceil(at)), order: this.count++, task });
  }

  after(ms: number, task: () => void) {
    this.at(this.now + ms, task);
  }

  async runUntil(done: () => boolean) {
    while (!done()) {
      // A tick that is queued from a promise job runs after all promise jobs, so each event settles before the next.
      await new Promise((resolve) => process.nextTick(resolve));
      const { at, task } = this.events.pop()!;
      this.now = at;
      task();
    }
  }
}
