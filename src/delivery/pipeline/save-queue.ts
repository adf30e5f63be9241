import type { WaitCounter } from '../destinations/permit.js';
import { FairQueue } from '../../runtime/fair-queue.js';

/** Up to this many count as waiting on a receiver. More than that are a backlog, and slow the reading down. */
const MOST_PASSED = 2048;

/**
 * Limits the saves that come by the thousand when receivers hang. Only `concurrency` of them run at a time, and the
 * rest are no reason to stop reading, so a callback for a prompt receiver passes them.
 */
export class SaveQueue {
  private readonly queue = new FairQueue<string | undefined, () => void>();
  private running = 0;

  constructor(
    public concurrency: number,
    private readonly waits: WaitCounter,
  ) {}

  /** Owners are served round-robin. The tasks that have none count as one owner's. */
  async run<T>(task: () => Promise<T>, owner?: string): Promise<T> {
    if (this.running < this.concurrency) this.running++;
    else await this.wait(owner);
    try {
      return await task();
    } finally {
      this.running--;
      for (; this.queue.size > 0 && this.running < this.concurrency; this.running++) this.queue.shift()!();
    }
  }

  private wait(owner: string | undefined): Promise<void> {
    const passed = Number(this.queue.size < MOST_PASSED);
    this.waits.waiting += passed;
    return new Promise((resolve) =>
      this.queue.push(owner, () => {
        this.waits.waiting -= passed;
        resolve();
      }),
    );
  }
}
