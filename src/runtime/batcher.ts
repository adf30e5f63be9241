import type { Priority } from '../domain/callback/priority.js';
import { waitIfBusy } from './event-loop.js';

interface Waiting<Item, Result> {
  item: Item;
  priority: Priority;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/** A larger batch saves little more, and holds up the event loop while it is encoded. */
const MAX_ITEMS = 256;
/** A batch of this many items is worth a call, even if all of them can wait. */
const ENOUGH_ITEMS = 32;

/**
 * The least time from one batch to the next. A call costs both ends as much as dozens of its items do, so without this
 * interval a few hundred callbacks a second would keep a whole core busy.
 */
export const BATCH_INTERVAL_MS = {
  /** For claims, and for the calls that a claimed attempt waits for. */
  urgent: (): number => waitIfBusy(10),
  relaxed: 25,
};
/** The interval for a small batch whose items can all wait. */
const LOW_PRIORITY_INTERVAL_MS = 100;

export type BatchInterval = number | (() => number);
export type Batched<Item, Result> = (item: Item, priority?: Priority) => Promise<Result>;

/**
 * Turns a call on many items into a call on one. A batch is whatever was queued since the last one was flushed, so a
 * lone item goes at once and a busy path gets large batches. `flush` returns one result for each item, or no results.
 */
export function batched<Item, Result = void>(
  flush: (items: Item[]) => Promise<Result[] | void>,
  interval: BatchInterval = 0,
): Batched<Item, Result> {
  const queue: Waiting<Item, Result>[] = [];
  let flushedAt = -Infinity;
  let isFlushing = false;
  let highPriorityItems = 0;
  let scheduled: { intervalMs: number; timer?: NodeJS.Timeout } | undefined;

  function intervalNeeded(): number {
    if (queue.length >= MAX_ITEMS || highPriorityItems > 0) return 0;
    const intervalMs = typeof interval === 'number' ? interval : interval();
    return queue.length < ENOUGH_ITEMS && queue.every(({ priority }) => priority === 'low')
      ? Math.max(intervalMs, LOW_PRIORITY_INTERVAL_MS)
      : intervalMs;
  }

  function schedule(): void {
    if (isFlushing || queue.length === 0 || (scheduled && !scheduled.timer)) return;
    const needed = intervalNeeded();
    if (scheduled && scheduled.intervalMs <= needed) return;
    clearTimeout(scheduled?.timer);
    scheduled = { intervalMs: needed };
    const remainingMs = flushedAt + needed - performance.now();
    // Even when no wait is left, setImmediate lets the other callers that the same event woke join this batch.
    if (remainingMs >= 1) scheduled.timer = setTimeout(() => void flushBatch(), remainingMs);
    else setImmediate(() => void flushBatch());
  }

  async function flushBatch(): Promise<void> {
    [scheduled, isFlushing] = [undefined, true];
    // A batch that a high-priority item sends early does not make the next one late.
    if (highPriorityItems === 0) flushedAt = performance.now();
    const batch = queue.splice(0, MAX_ITEMS);
    for (const { priority } of batch) if (priority === 'high') highPriorityItems--;
    try {
      const results = await flush(batch.map(({ item }) => item));
      batch.forEach(({ resolve }, index) => resolve(results?.[index] as Result));
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
    isFlushing = false;
    schedule();
  }

  return (item, priority = 'normal') =>
    new Promise((resolve, reject) => {
      queue.push({ item, priority, resolve, reject });
      if (priority === 'high') highPriorityItems++;
      schedule();
    });
}
