/** Room that several destinations draw on. Those that find it full take turns as it frees. */
export class Share {
  used = 0;
  /** Each lets one queued callback in, and says whether it did. */
  private readonly blocked = new Set<() => boolean>();

  constructor(
    public size: number,
    /** Whether a large body takes more of it than a small one. */
    private readonly weighed: boolean,
    /** What it stretches to for a destination that has nothing in flight. */
    private readonly stretched = 0,
  ) {}

  fits(weight: number, first: boolean): boolean {
    return this.used + this.cost(weight) <= (first ? Math.max(this.size, this.stretched) : this.size);
  }

  take(weight: number): void {
    this.used += this.cost(weight);
  }

  give(weight: number): void {
    this.used -= this.cost(weight);
  }

  notify(admitOne: () => boolean): void {
    this.blocked.add(admitOne);
  }

  wake(): void {
    for (const admitOne of this.blocked) {
      if (this.used >= this.size) return;
      this.blocked.delete(admitOne);
      if (admitOne()) this.blocked.add(admitOne);
      else if (this.blocked.has(admitOne)) return;
    }
  }

  private cost(weight: number): number {
    return this.weighed ? weight : 1;
  }
}
