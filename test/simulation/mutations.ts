import type { Callback, State } from '../../src/callback/callback.js';
import type { Mutation } from './world.js';

/** Each takes one safeguard away from the unchanged engine, by changing what its ports do. */
export const MUTATIONS = {
  // A follow-up counts as published at once, so its record may be committed first.
  'commit before publish': (ports) => {
    const { log, observer } = ports;
    const failed = (error: unknown) => observer.failed(error);
    return {
      ...ports,
      log: {
        ...log,
        ticket: async (draft) => void log.ticket(draft).catch(failed),
        outcome: async (outcome) => void log.outcome(outcome).catch(failed),
      },
    };
  },

  // A claim is never stored: the save after it is conditional on the state before it.
  'no claim': (ports) => {
    const { store } = ports;
    const unclaimed = new WeakMap<State, Callback>();
    const save: typeof store.save = async (callback, next, attempt) => {
      if (!next.claimed) return store.save(unclaimed.get(callback.state) ?? callback, next, attempt);
      unclaimed.set(next, callback);
      return 'saved';
    };
    return { ...ports, store: { ...store, save } };
  },

  // The last save wins.
  'no version check': (ports, process, { store }) => {
    const save: typeof ports.store.save = (callback, next, attempt) =>
      process.read('mongodb', () =>
        store.save({ ...callback, state: store.load(callback.key)!.state }, next, {}, attempt),
      );
    return { ...ports, store: { ...ports.store, save } };
  },

  // A record that is read again never finds itself as the cause.
  'no re-publish': (ports) => {
    const load = async (key: string) => {
      const callback = await ports.store.load(key);
      return (
        callback && { ...callback, state: { ...callback.state, cause: callback.state.claimed && callback.state.cause } }
      );
    };
    return { ...ports, store: { ...ports.store, load } };
  },

  // Every instance may send whenever it likes.
  'no shared rate': (ports) => ({ ...ports, rates: { take: async () => 0 } }),

  // Nothing ever looks overdue.
  'no reconciler': (ports) => ({ ...ports, backlog: { ...ports.backlog, overdue: async () => [] } }),
} satisfies Record<string, Mutation>;
