/** A limit on the requests in flight that several destinations share. Those that find it full are served round-robin. */
export class Bulkhead {
  used = 0;
  /** For each destination that is blocked, a function that admits one of its callbacks and says whether it did. */
  private readonly blocked = new Set<() => boolean>();

  constructor(
    public size: number,
    /** Whether a large body takes more of it than a small one. */
    private readonly isWeighted: boolean,
    /** A higher limit, for a destination that has nothing in flight. */
    private readonly sizeForFirst = 0,
  ) {}

  fits(weight: number, isFirst: boolean): boolean {
    return this.used + this.cost(weight) <= (isFirst ? Math.max(this.size, this.sizeForFirst) : this.size);
  }

  acquire(weight: number): void {
    this.used += this.cost(weight);
  }

  release(weight: number): void {
    this.used -= this.cost(weight);
  }

  addBlocked(admitOne: () => boolean): void {
    this.blocked.add(admitOne);
  }

  /** For a destination that has stopped waiting, so that it can be forgotten. */
  removeBlocked(admitOne: () => boolean): void {
    this.blocked.delete(admitOne);
  }

  admitBlocked(): void {
    for (const admitOne of this.blocked) {
      if (this.used >= this.size) return;
      this.blocked.delete(admitOne);
      if (admitOne()) this.blocked.add(admitOne);
      else if (this.blocked.has(admitOne)) return;
    }
  }

  private cost(weight: number): number {
    return this.isWeighted ? weight : 1;
  }
}
