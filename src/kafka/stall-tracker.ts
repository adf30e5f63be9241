/** Longer than it takes to move a partition's leader, or for a registry's nodes to agree. */
const PASSING_MS = 3000;

/** Work that keeps failing, and so holds up delivery. Each piece is tracked, since others beside it may succeed. */
export class StallTracker<Key> {
  /** In the order in which they first failed. */
  private readonly failing = new Map<Key, { since: number; lastAt: number; reason: string }>();

  /** `forgetAfterMs` is for work whose caller may go away without a word. It must be longer than a try and its rest. */
  constructor(private readonly forgetAfterMs = Infinity) {}

  failed(key: Key, reason: string, now: number): void {
    this.failing.set(key, { since: this.failing.get(key)?.since ?? now, lastAt: now, reason });
  }

  ended(key: Key): void {
    this.failing.delete(key);
  }

  /** Why the work that has waited longest fails, once that is more than a passing fault. */
  problem(now: number): string | undefined {
    for (const [key, { since, lastAt, reason }] of this.failing) {
      if (now - lastAt > this.forgetAfterMs) this.failing.delete(key);
      else return now - since >= PASSING_MS ? reason : undefined;
    }
    return undefined;
  }
}
