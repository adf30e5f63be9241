import { setTimeout as sleep } from 'node:timers/promises';
import { Semaphore, withTimeout } from 'async-mutex';
import { Problem } from '../../api/problem.js';

/** Beyond this many waiting calls, one more is refused without a wait. */
const MAX_WAITING = 250;
const MAX_REST_MS = 1000;

interface Limits {
  atOnce: number;
  waitMs: number;
}

/** Lets a few calls run at once. The others wait briefly, in order, and then get a 429. */
export class ConcurrencyLimit {
  private readonly slots;
  private readonly refusal: Problem;
  private readonly restFactor: number;
  private waiting = 0;

  constructor(what: string, { atOnce, waitMs }: Limits) {
    this.restFactor = 2 * atOnce;
    this.refusal = new Problem(429, `Too many ${what} are running at once; try again shortly`);
    this.slots = withTimeout(new Semaphore(atOnce), waitMs, this.refusal);
  }

  async run<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.waiting >= MAX_WAITING) throw this.refusal;
    this.waiting++;
    const [, release] = await this.slots.acquire().finally(() => this.waiting--);
    const before = performance.eventLoopUtilization();
    try {
      return await work();
    } finally {
      // A few large pages, back to back, would still fill the event loop. So while calls are waiting, a slot rests in
      // proportion to the loop's busy time during its work, which keeps all slots together under half of the loop.
      const restMs = Math.min(this.restFactor * performance.eventLoopUtilization(before).active, MAX_REST_MS);
      if (this.waiting > 0) void sleep(restMs).then(release);
      else release();
    }
  }
}

/** Searches share one thread with the delivery in the role `all`, and MongoDB with it in every role. */
export class SearchLimit {
  /** For one page of a list. */
  readonly pages = new ConcurrencyLimit('searches', { atOnce: 4, waitMs: 2000 });
  /** For reading all that a filter matches. */
  readonly scans = new ConcurrencyLimit('replays, erasures and dry runs', { atOnce: 2, waitMs: 10_000 });
}
