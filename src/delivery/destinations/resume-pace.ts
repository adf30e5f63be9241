const SLOWEST_PER_SECOND = 2;
/** Added for each callback while the endpoint acknowledges, which doubles the pace every second. */
const GAIN = 0.7;
/** Taken off for each callback while it does not. So the pace grows only while under a fifth of the attempts fail. */
const LOSS = 3;
/** Timers fire late, and a pace of thousands a second has to make up for that. */
const CATCH_UP_MS = 20;

/**
 * Spaces out the backlog of an endpoint that was disabled. It may hold weeks of callbacks, and the receiver may have
 * only just been fixed, or not at all. The limit on concurrency is not enough for that: it also grows on a quick 500.
 */
export class ResumePace {
  private perSecond = SLOWEST_PER_SECOND;
  private nextAt = 0;

  /** Books a time for the next callback, and returns how long to wait for it. */
  book(now: number, isAcknowledging: boolean): number {
    this.perSecond = Math.max(SLOWEST_PER_SECOND, this.perSecond + (isAcknowledging ? GAIN : -LOSS));
    const at = Math.max(this.nextAt, now - CATCH_UP_MS);
    this.nextAt = at + 1000 / this.perSecond;
    return at - now;
  }
}
