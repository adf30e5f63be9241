/** Longer than it takes to move a partition's leader or a group's coordinator. */
const PASSING_MS = 3000;

/** A run of failures. There are short ones whenever a topic is new or a server restarts, and those are no fault. */
export class FailureStreak {
  private run?: { since: number; reason: string };

  constructor(
    private readonly explain: (error: unknown) => string,
    private readonly onLasting?: (error: unknown) => void,
  ) {}

  note(error: unknown): void {
    this.run = { since: this.run?.since ?? Date.now(), reason: this.explain(error) };
    if (this.lasting()) this.onLasting?.(error);
  }

  clear(): void {
    this.run = undefined;
  }

  /** How long to rest before the next try. */
  restMs(): number {
    return this.lasting() ? 1000 : 250;
  }

  latest(): string | undefined {
    return this.run?.reason;
  }

  lasting(): string | undefined {
    return this.run && Date.now() - this.run.since >= PASSING_MS ? this.run.reason : undefined;
  }
}
