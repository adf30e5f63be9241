import type { Clock } from '../../domain/ports.js';

const TICK_MS = 100;

interface Reviewed {
  /** Turns away those that have waited long enough. Returns whether any still wait. */
  review(): boolean;
}

/** One timer for all the destinations that have callbacks waiting in memory. It runs only while there is one. */
export class WaitTimer {
  /** Counts ticks and not the clock's time, so that a stall of this process is not blamed on a receiver. */
  elapsedMs = 0;
  private readonly watched = new Set<Reviewed>();

  constructor(private readonly clock: Clock) {}

  watch(destination: Reviewed): void {
    if (this.watched.size === 0) this.clock.after(TICK_MS, this.tick);
    this.watched.add(destination);
  }

  private readonly tick = (): void => {
    this.elapsedMs += TICK_MS;
    for (const destination of this.watched) if (!destination.review()) this.watched.delete(destination);
    if (this.watched.size > 0) this.clock.after(TICK_MS, this.tick);
  };
}
