/**
 * Shorter failures are not reported. This is longer than it takes to move a leader, or for a registry's nodes to agree.
 */
const TRANSIENT_MS = 3000;

/**
 * Tracks the tasks that keep failing and so hold up delivery. Each has its own entry, since others may succeed
 * meanwhile.
 */
export class StallTracker<Key> {
  /** In the order in which they first failed. */
  private readonly failing = new Map<Key, { since: number; lastAt: number; reason: string }>();

  /**
   * `forgetAfterMs` is for tasks that may be abandoned without a call of `ended`. It must be longer than one try and
   * the back-off after it.
   */
  constructor(private readonly forgetAfterMs = Infinity) {}

  failed(key: Key, reason: string, now: number): void {
    this.failing.set(key, { since: this.failing.get(key)?.since ?? now, lastAt: now, reason });
  }

  ended(key: Key): void {
    this.failing.delete(key);
  }

  /** Why the task that has been failing for longest fails, once that has lasted some seconds. */
  problem(now: number): string | undefined {
    for (const [key, { since, lastAt, reason }] of this.failing) {
      if (now - lastAt > this.forgetAfterMs) this.failing.delete(key);
      else return now - since >= TRANSIENT_MS ? reason : undefined;
    }
    return undefined;
  }
}
