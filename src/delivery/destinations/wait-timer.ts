import type { Clock } from '../../domain/ports.js';

const TICK_MS = 100;

interface HasWaiters {
  /** Refuses the callbacks that have waited long enough. Returns whether any still wait. */
  checkWaiting(): boolean;
}

/** One timer for all the destinations that have callbacks waiting in memory. It runs only while there is one. */
export class WaitTimer {
  /** Counts ticks and not the clock's time, so that a stall of this process is not blamed on a receiver. */
  elapsedMs = 0;
  private readonly watched = new Set<HasWaiters>();

  constructor(private readonly clock: Clock) {}

  watch(destination: HasWaiters): void {
    if (this.watched.size === 0) this.clock.after(TICK_MS, this.tick);
    this.watched.add(destination);
  }

  private readonly tick = (): void => {
    this.elapsedMs += TICK_MS;
    for (const destination of this.watched) if (!destination.checkWaiting()) this.watched.delete(destination);
    if (this.watched.size > 0) this.clock.after(TICK_MS, this.tick);
  };
}
