import { explain } from './errors.js';

/** Longer than it takes to move a partition's leader or a group's coordinator. */
const PASSING_MS = 3000;

/** A run of failures. Kafka has short ones whenever a topic is new or a broker restarts, and those are not worth a word. */
export class Trouble {
  private run?: { since: number; reason: string };

  constructor(private readonly complain: (error: unknown) => void) {}

  note(error: unknown): void {
    this.run = { since: this.run?.since ?? Date.now(), reason: explain(error) };
    if (this.lasting()) this.complain(error);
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
