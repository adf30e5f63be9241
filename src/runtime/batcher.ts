import { setImmediate, setTimeout } from 'node:timers/promises';

interface Waiting<Item, Result> {
  item: Item;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/** A larger batch saves little more, and holds up the event loop while it is encoded. */
const MOST_ITEMS = 256;

/**
 * The least time from one batch to the next. A call costs both ends as much as dozens of its items do, so without a
 * rest a few hundred callbacks a second would keep a whole core busy.
 */
export const REST_MS = {
  /** An attempt may be waiting for it. */
  urgent: 10,
  unhurried: 25,
};

/**
 * Turns a call on many items into a call on one. A batch is whatever queued since the last one left, so a lone item
 * waits for nothing and a busy path gets large batches. `flush` returns one result for each item, or none at all.
 */
export function batched<Item, Result = void>(
  flush: (items: Item[]) => Promise<Result[] | void>,
  restMs = 0,
): (item: Item) => Promise<Result> {
  const queue: Waiting<Item, Result>[] = [];
  let running = false;
  let leftAt = -Infinity;

  async function run(): Promise<void> {
    do {
      const restLeftMs = queue.length < MOST_ITEMS ? leftAt + restMs - performance.now() : 0;
      // Even with no rest, the callers that the last event woke get to join this batch.
      await (restLeftMs >= 1 ? setTimeout(restLeftMs) : setImmediate());
      leftAt = performance.now();
      const batch = queue.splice(0, MOST_ITEMS);
      try {
        const results = await flush(batch.map(({ item }) => item));
        batch.forEach(({ resolve }, index) => resolve(results?.[index] as Result));
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    } while (queue.length > 0);
    running = false;
  }

  return (item) =>
    new Promise((resolve, reject) => {
      queue.push({ item, resolve, reject });
      if (running) return;
      running = true;
      void run();
    });
}
