interface Waiting<Item, Result> {
  item: Item;
  canWait: boolean;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/** A larger batch saves little more, and holds up the event loop while it is encoded. */
const MOST_ITEMS = 256;
/** This many are worth a call, even if all of them can wait. */
const ENOUGH_ITEMS = 32;

/**
 * The least time from one batch to the next. A call costs both ends as much as dozens of its items do, so without a
 * rest a few hundred callbacks a second would keep a whole core busy.
 */
export const REST_MS = {
  /** For claims, and for what a claimed attempt waits for. */
  urgent: 10,
  unhurried: 25,
};
/** The rest for a few items that can all wait. */
const PATIENT_MS = 100;

export type Batched<Item, Result> = (item: Item, canWait?: boolean) => Promise<Result>;

/**
 * Turns a call on many items into a call on one. A batch is whatever queued since the last one left, so a lone item
 * waits for nothing and a busy path gets large batches. `flush` returns one result for each item, or none at all.
 */
export function batched<Item, Result = void>(
  flush: (items: Item[]) => Promise<Result[] | void>,
  restMs = 0,
): Batched<Item, Result> {
  const queue: Waiting<Item, Result>[] = [];
  let leftAt = -Infinity;
  let isFlushing = false;
  let planned: { restMs: number; timer?: NodeJS.Timeout } | undefined;

  function restNeeded(): number {
    if (queue.length >= MOST_ITEMS) return 0;
    return queue.length < ENOUGH_ITEMS && queue.every(({ canWait }) => canWait) ? Math.max(restMs, PATIENT_MS) : restMs;
  }

  function plan(): void {
    if (isFlushing || queue.length === 0) return;
    const needed = restNeeded();
    if (planned && (!planned.timer || planned.restMs <= needed)) return;
    clearTimeout(planned?.timer);
    planned = { restMs: needed };
    const leftMs = leftAt + needed - performance.now();
    // Even with no rest, the callers that the last event woke get to join this batch.
    if (leftMs >= 1) planned.timer = setTimeout(() => void leave(), leftMs);
    else setImmediate(() => void leave());
  }

  async function leave(): Promise<void> {
    [planned, isFlushing, leftAt] = [undefined, true, performance.now()];
    const batch = queue.splice(0, MOST_ITEMS);
    try {
      const results = await flush(batch.map(({ item }) => item));
      batch.forEach(({ resolve }, index) => resolve(results?.[index] as Result));
    } catch (error) {
      for (const { reject } of batch) reject(error);
    }
    isFlushing = false;
    plan();
  }

  return (item, canWait = false) =>
    new Promise((resolve, reject) => {
      queue.push({ item, canWait, resolve, reject });
      plan();
    });
}
