/** This is longer than it takes to move a partition's leader or a group's coordinator. */
const TRANSIENT_MS = 3000;

/**
 * Tracks consecutive failures. Short streaks happen whenever a topic is new or a server restarts, and are not reported.
 */
export class FailureStreak {
  private streak?: { since: number; reason: string };

  constructor(
    private readonly explain: (error: unknown) => string,
    private readonly onPersistent?: (error: unknown) => void,
  ) {}

  record(error: unknown): void {
    this.streak = { since: this.streak?.since ?? Date.now(), reason: this.explain(error) };
    if (this.persistentReason()) this.onPersistent?.(error);
  }

  clear(): void {
    this.streak = undefined;
  }

  /** How long to wait before the next try. */
  backoffMs(): number {
    return this.persistentReason() ? 1000 : 250;
  }

  latestReason(): string | undefined {
    return this.streak?.reason;
  }

  persistentReason(): string | undefined {
    return this.streak && Date.now() - this.streak.since >= TRANSIENT_MS ? this.streak.reason : undefined;
  }
}
