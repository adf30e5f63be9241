import type { WaitCounter } from '../destinations/permit.js';
import { FairQueue } from '../../runtime/fair-queue.js';

/** Up to this many queued tasks do not count against their workload. Any more do, which slows the reading down. */
const MAX_COUNTED_AS_WAITING = 2048;

/**
 * Limits the saves that come by the thousand when receivers hang. Only `concurrency` of them run at a time. The others
 * wait without stopping the reading, so callbacks for healthy receivers overtake them.
 */
export class SaveQueue {
  private readonly queue = new FairQueue<string | undefined, () => void>();
  private running = 0;

  constructor(
    public concurrency: number,
    private readonly waits: WaitCounter,
  ) {}

  /** Runs `task` when a slot is free. Owners are served round-robin, and tasks with no owner count as one owner's. */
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
    const passed = Number(this.queue.size < MAX_COUNTED_AS_WAITING);
    this.waits.waiting += passed;
    return new Promise((resolve) =>
      this.queue.push(owner, () => {
        this.waits.waiting -= passed;
        resolve();
      }),
    );
  }
}
