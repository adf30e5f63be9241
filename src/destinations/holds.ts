const PER_SECOND = 100;
/** What a callback that has been held for a minute waits anyway, so a minute's outage is made good as fast. */
const LONGEST_MS = 30_000;

/** Lengthens the holds while there are very many. Each comes back to be loaded and saved, at the cost of those who answer. */
export class Holds {
  private latest = 0;

  /** Counts one, and says how long it should last at least. */
  add(now: number): number {
    this.latest = Math.min(Math.max(this.latest, now) + 1000 / PER_SECOND, now + LONGEST_MS);
    return this.latest - now;
  }
}
