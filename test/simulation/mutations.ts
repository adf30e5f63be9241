import type { Callback, State } from '../../src/domain/callback/callback.js';
import type { Addressee, StoredHealth } from '../../src/domain/ports.js';
import type { Mutation } from './world.js';

// Each mutation removes one safeguard from the unchanged engine, by changing what its ports or its partitions do.

const OF_PORTS = {
  // A ticket or an outcome counts as published at once, so the record behind it may be committed first.
  'commit before publish': (ports) => {
    const { publisher, observer } = ports;
    const failed = (error: unknown) => observer.failed(error);
    return {
      ...ports,
      publisher: {
        ...publisher,
        ticket: async (draft) => void publisher.ticket(draft).catch(failed),
        outcome: async (outcome) => void publisher.outcome(outcome).catch(failed),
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

  // A record that is read again never finds itself as the stored cause, and so publishes nothing again.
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
  'no shared rate': (ports) => ({ ...ports, rates: { take: async (_key, _rate, count) => Array(count).fill(0) } }),

  // A new callback counts as its lane's holder whether or not the lane has one.
  'no check of the lane': (ports) => ({
    ...ports,
    lanes: { ...ports.lanes, create: (lane, holder) => ports.lanes.create(lane, holder).then(() => true) },
  }),

  // No callback ever looks overdue.
  'no reconciler': (ports) => ({ ...ports, openCallbacks: { ...ports.openCallbacks, overdue: async () => [] } }),

  // Every partition claims that all its commands have been applied.
  'no watermark': (ports) => {
    const names = () => ports.commandPartitions.names();
    const watermarks = () => names().map((partition) => ({ partition, time: Infinity, holds: [] }));
    return { ...ports, commandPartitions: { ...ports.commandPartitions, watermarks } };
  },

  // A command counts as applied once it has been seen.
  'no holds': (ports) => {
    const watermarks = () => ports.commandPartitions.watermarks().map((watermark) => ({ ...watermark, holds: [] }));
    return { ...ports, commandPartitions: { ...ports.commandPartitions, watermarks } };
  },

  // A destination counts as down for all the time since its breaker opened, even while callbackd was not probing it.
  'outages timed by the wall clock': (ports) => {
    const load = async (destination: string) => {
      const stored = await ports.health.load(destination);
      const { downSince, lastFailure } = stored?.health ?? {};
      return downSince ? { ...stored!, health: { ...stored!.health, downMs: lastFailure!.at - downSince } } : stored;
    };
    return { ...ports, health: { ...ports.health, load } };
  },

  'no expiry of what is parked': (ports) => ({ ...ports, backlogs: { ...ports.backlogs, expired: async () => [] } }),

  // A removed tenant's callbacks go on as those of a tenant that was never registered.
  'no memory of a removal': (ports) => ({ ...ports, directory: { ...ports.directory, isTenantRemoved: () => false } }),

  // A removed tenant's callbacks end only when they fall due.
  'no tickets for a removal': (ports) => ({
    ...ports,
    openCallbacks: { ...ports.openCallbacks, ofTenant: async () => [] },
  }),

  // The time in which callbackd was not sending counts as time in which the merchant failed.
  'failures timed by the wall clock': (ports) => ({
    ...ports,
    uptime: { ...ports.uptime, load: async () => ({ seenAt: ports.clock.now(), gaps: [] }) },
  }),

  // The failures from before a resume count on after it.
  'no memory of a resume': (ports) => {
    const pauseStateOf = (addressee: Addressee) => ({ ...ports.directory.pauseStateOf(addressee)!, resumedAt: 0 });
    return { ...ports, directory: Object.create(ports.directory, { pauseStateOf: { value: pauseStateOf } }) };
  },

  // Each process once saves a destination's health without the note that it has been announced as failing.
  'no memory of a notice': (ports) => {
    let hasForgotten = false;
    const save = (stored: StoredHealth) => {
      if (hasForgotten || stored.notices?.announcedSince === undefined) return ports.health.save(stored);
      hasForgotten = true;
      return ports.health.save({ ...stored, notices: { ...stored.notices, announcedSince: undefined } });
    };
    return { ...ports, health: { ...ports.health, save } };
  },

  'no retention for a disabled endpoint': (ports) => ({ ...ports, limits: { ...ports.limits, retention: Infinity } }),

  // The pause of everything holds only the callbacks to registered endpoints.
  'no pause of plain URLs': (ports) => {
    const route: typeof ports.directory.route = (request, url) => {
      const found = ports.directory.route(request, url);
      return found && ports.directory.globalPause && !found.endpoint ? { ...found, paused: false } : found;
    };
    return { ...ports, directory: { ...ports.directory, route, globalPause: undefined } };
  },

  // A 429 is a failure like any other.
  'no learned pace': (ports) => {
    const send: typeof ports.sender.send = async (delivery) => {
      const result = await ports.sender.send(delivery);
      const isRefusal = result.kind === 'refused' && result.reply.statusCode === 429;
      return isRefusal ? { ...result, reply: { ...result.reply, statusCode: 500 } } : result;
    };
    return { ...ports, sender: { send } };
  },
} satisfies Record<string, Mutation['ports']>;

export const MUTATIONS: Record<string, Mutation> = {
  ...Object.fromEntries(Object.entries(OF_PORTS).map(([name, ports]) => [name, { ports }])),
  // A partition is read strictly in order.
  'no skipping of a flood': { partition: (partition) => void (partition.skip = () => false) },
  // The watermark stops at an open transaction.
  'no scan for commands': { partition: (partition) => void (partition.scanIfStuck = () => undefined) },
};
