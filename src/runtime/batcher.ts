interface Waiting<Item, Result> {
  item: Item;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

/**
 * Turns a call on many items into a call on one. A batch is whatever queued while the last one was out, so a lone
 * item waits for nothing and a busy path gets large batches. `flush` returns one result for each item, or none at all.
 */
export function batched<Item, Result = void>(
  flush: (items: Item[]) => Promise<Result[] | void>,
  maxItems = 1000,
): (item: Item) => Promise<Result> {
  const queue: Waiting<Item, Result>[] = [];
  let running = false;

  async function run(): Promise<void> {
    do {
      // Lets the callers that the last event woke join this batch.
      await new Promise(setImmediate);
      const batch = queue.splice(0, maxItems);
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
