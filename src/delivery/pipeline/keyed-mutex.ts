import Denque from 'denque';

export interface Lock {
  /** Absent if the lock was free. */
  acquired: Promise<unknown> | undefined;
  /** Calling it again does nothing. */
  release: () => void;
}

/** A lock for each key. Records for the same callback or lane reach their first save in the order they were read. */
export class KeyedMutex {
  /** A key is here while it is locked. Its queue is made when someone has to wait. */
  private readonly waiters = new Map<string, Denque<() => void> | undefined>();

  /** Joins the queues of all the keys in one step, so that two records can never deadlock. */
  lock(keys: string[]): Lock {
    let waits: Promise<void>[] | undefined;
    for (const key of keys) {
      const queue = this.waiters.has(key) ? (this.waiters.get(key) ?? new Denque<() => void>()) : undefined;
      this.waiters.set(key, queue);
      if (queue) (waits ??= []).push(new Promise((resolve) => queue.push(resolve)));
    }
    let isReleased = false;
    const release = (): void => {
      if (!isReleased) for (const key of keys) this.unlock(key);
      isReleased = true;
    };
    return { acquired: waits && Promise.all(waits), release };
  }

  waiterCount(key: string): number {
    return this.waiters.get(key)?.length ?? 0;
  }

  private unlock(key: string): void {
    const resolve = this.waiters.get(key)?.shift();
    if (resolve) resolve();
    else this.waiters.delete(key);
  }
}
