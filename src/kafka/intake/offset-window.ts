/** Which offset of one partition may be committed, while its records finish in any order. It holds only unfinished ones. */
export class OffsetWindow {
  /** When each became due. A Map keeps them in the order of their offsets. */
  private readonly unfinished = new Map<number, number>();

  get isEmpty(): boolean {
    return this.unfinished.size === 0;
  }

  /** In the order of offsets. A record that needs no work is never begun. */
  begin(offset: number, dueAt: number): void {
    this.unfinished.set(offset, dueAt);
  }

  finish(offset: number): void {
    this.unfinished.delete(offset);
  }

  /** Where a new reader must start. `position` is the offset after everything that has been read, gaps included. */
  committable(position: number): number {
    return this.unfinished.keys().next().value ?? position;
  }

  /** Infinity when all is finished. */
  earliestDue(): number {
    let earliest = Infinity;
    for (const dueAt of this.unfinished.values()) earliest = Math.min(earliest, dueAt);
    return earliest;
  }
}
