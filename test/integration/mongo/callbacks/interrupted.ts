import type { Mongo } from '../../../../src/mongo/mongo.js';

export class Crash extends Error {}
export class LostAnswer extends Error {}

/** The one server never fails here, and waiting for its journal would be most of the time. */
const UNJOURNALED = { writeConcern: { w: 1 }, readConcern: { level: 'local' } } as const;

/** Is handed each call to the driver, and decides what happens around it. */
export type Around = (call: () => Promise<unknown>) => Promise<unknown>;

/** `mongo` as one process sees it, on the collections that end in `suffix`. */
export function interrupted(mongo: Mongo, suffix: string, around: Around = (call) => call()): Mongo {
  const collection = (name: string) =>
    new Proxy(mongo.db.collection(name + suffix, UNJOURNALED), {
      get:
        (target, method) =>
        (...args: unknown[]) => {
          if (method !== 'find') return around(() => target[method](...args));
          const cursor = target[method](...(args as []));
          const toArray = cursor.toArray.bind(cursor);
          return Object.assign(cursor, { toArray: () => around(toArray) });
        },
    });
  const retrying = (call: () => Promise<unknown>): Promise<unknown> =>
    call().catch((error) => (error instanceof LostAnswer ? retrying(call) : Promise.reject(error)));
  return { db: { collection }, retrying, now: () => mongo.now(), isRouter: () => mongo.isRouter() } as unknown as Mongo;
}
