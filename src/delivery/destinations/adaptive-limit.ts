const INITIAL = 32;
const MIN = 8;
const MAX = 1024;
const CAUTION_MS = 60_000;

/** How many requests one destination may have in flight. It doubles with each round of replies and halves on a time-out. */
export class AdaptiveLimit {
  private exact = INITIAL;
  private halvedAt = -Infinity;

  get size(): number {
    return Math.floor(this.exact);
  }

  /** Whether it has gone without a time-out for long enough to expect that it will grow as needed. */
  isGrowing(now: number): boolean {
    return now - this.halvedAt > CAUTION_MS;
  }

  /** The size to plan with. */
  expected(now: number): number {
    return this.isGrowing(now) ? MAX : this.size;
  }

  served(inFlight: number, durationMs: number, timeoutMs: number): void {
    // The limit grows only while at least half of it is in use, since only that shows that the receiver can take it.
    if (2 * inFlight < this.exact) return;
    // Doubling the load on a receiver that is already near its time-out would push it over.
    this.exact = Math.min(MAX, this.exact + (3 * durationMs < timeoutMs ? 1 : 0.1));
  }

  timedOut(sentAt: number, now: number): void {
    // The requests that were out together time out together, and count once.
    if (sentAt < this.halvedAt) return;
    this.exact = Math.max(MIN, this.exact / 2);
    this.halvedAt = now;
  }
}
