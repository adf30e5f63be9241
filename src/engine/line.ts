import PQueue from 'p-queue';
import type { Waits } from '../destinations/permit.js';

/** Beyond this it is a backlog, which others get past sooner if it has all the room. */
const LONGEST = 8192;

/**
 * For saves that come by the thousand when receivers hang. Only `width` run at a time and the rest are no reason to stop
 * reading, so a callback for a prompt receiver passes them.
 */
export class Line {
  private readonly queue: PQueue;
  private round = 0;
  /** The round of each owner's last task that waits. */
  private readonly lastRounds = new Map<string | undefined, number>();

  constructor(
    width: number,
    private readonly waits: Waits,
  ) {
    this.queue = new PQueue({ concurrency: width });
  }

  /** Each round runs one task of each owner. The tasks that have none count as one owner's. */
  run<T>(task: () => Promise<T>, owner?: string): Promise<T> {
    if (this.queue.size >= LONGEST) return task();
    const round = 1 + (this.lastRounds.get(owner) ?? this.round);
    this.lastRounds.set(owner, round);
    this.waits.waiting++;
    const start = (): Promise<T> => {
      this.waits.waiting--;
      this.round = round;
      if (this.lastRounds.get(owner) === round) this.lastRounds.delete(owner);
      return task();
    };
    return this.queue.add(start, { priority: -round });
  }
}
