const FIRST = 32;
const LEAST = 8;
const MOST = 1024;
const CAUTION_MS = 60_000;

/** How many requests one destination may have in flight. It doubles with each round of replies and halves on a time-out. */
export class AdaptiveLimit {
  private exact = FIRST;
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
    return this.isGrowing(now) ? MOST : this.size;
  }

  served(inFlight: number, durationMs: number, timeoutMs: number): void {
    // A limit that is not in use has not been put to the test.
    if (2 * inFlight < this.exact) return;
    // Doubling the load on a receiver that is already near its time-out would push it over.
    this.exact = Math.min(MOST, this.exact + (3 * durationMs < timeoutMs ? 1 : 0.1));
  }

  timedOut(sentAt: number, now: number): void {
    // The requests that were out together time out together, and count once.
    if (sentAt < this.halvedAt) return;
    this.exact = Math.max(LEAST, this.exact / 2);
    this.halvedAt = now;
  }
}
