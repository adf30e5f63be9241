export interface Turn {
  /** Absent if the turn has come already. */
  coming: Promise<unknown> | undefined;
  /** Lets the next in line go. Calling it again does nothing. */
  pass: () => void;
}

/** Makes records that share a name reach their first save in the order in which they were read. */
export class Turns {
  private readonly lines = new Map<string, (() => void)[]>();

  /** Joins every line at once, so that no two records can wait for each other. */
  take(names: string[]): Turn {
    let waits: Promise<void>[] | undefined;
    for (const name of names) {
      const line = this.lines.get(name);
      if (line) (waits ??= []).push(new Promise((resolve) => line.push(resolve)));
      else this.lines.set(name, []);
    }
    let passed = false;
    const pass = (): void => {
      if (!passed) for (const name of names) this.next(name);
      passed = true;
    };
    return { coming: waits && Promise.all(waits), pass };
  }

  private next(name: string): void {
    const resolve = this.lines.get(name)?.shift();
    if (resolve) resolve();
    else this.lines.delete(name);
  }
}
