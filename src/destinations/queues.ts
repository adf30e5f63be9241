import type { Clock } from '../callback/ports.js';

const TICK_MS = 100;
/** A second, counted in turns of the event loop, so that a stall of this process is not blamed on a receiver. */
const PATIENCE_TICKS = 10;

interface Reviewed {
  /** Turns away those that should wait no longer. Returns whether any still wait. */
  review(): boolean;
}

/** Watches the destinations that have a queue. Its timer runs only while there is one. */
export class Queues {
  private ticks = 0;
  private readonly watched = new Set<Reviewed>();

  constructor(private readonly clock: Clock) {}

  /** Returns the mark to give to `hasWaitedTooLong`. */
  joined(destination: Reviewed): number {
    if (this.watched.size === 0) this.clock.after(TICK_MS, this.tick);
    this.watched.add(destination);
    return this.ticks;
  }

  hasWaitedTooLong(mark: number): boolean {
    return this.ticks - mark >= PATIENCE_TICKS;
  }

  private readonly tick = (): void => {
    this.ticks++;
    for (const destination of this.watched) if (!destination.review()) this.watched.delete(destination);
    if (this.watched.size > 0) this.clock.after(TICK_MS, this.tick);
  };
}
