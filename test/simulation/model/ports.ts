import type { Callback, State } from '../../../src/callback/callback.js';
import type { Attempt } from '../../../src/callback/attempt.js';
import type { Store } from '../../../src/callback/ports.js';
import { PRESETS } from '../../../src/callback/presets.js';
import { ticketFor } from '../../../src/callback/ticket.js';
import { tierTopic } from '../../../src/callback/tiers.js';
import type { Ports } from '../../../src/engine/ports.js';
import type { World } from '../world.js';
import { directoryOf } from './directory.js';
import { LostAnswer, type Process } from './process.js';

/** Every body of an odd length counts as large. */
function withoutLargeBody(callback: Callback | undefined) {
  const accepted = callback?.accepted;
  if (!accepted || accepted.bodyBytes % 2 === 0) return callback;
  return { ...callback, accepted: { ...accepted, request: { ...accepted.request, body: undefined } } };
}

function storeOf(world: World, process: Process): Store {
  const { store } = world;
  const read = <Result>(effect: () => Result) => process.read('mongodb', effect);
  const write = <Result>(effect: () => Result) => process.write('mongodb', effect);
  const expose = ({ key }: Callback) => write(() => void store.load(key));
  const save = (callback: Callback, next: State, attempt?: Attempt) => {
    const token = {};
    return write(() => store.save(callback, next, token, attempt));
  };
  return {
    async insert(key, accepted, state) {
      const stateId = world.newStateId();
      const inserted = await write(() => store.insert(key, stateId, accepted, state));
      if (inserted && !state.claimed) await expose(inserted);
      return inserted;
    },
    load: (key) => read(() => withoutLargeBody(store.load(key))),
    body: ({ key }) => read(() => store.load(key)?.accepted?.request.body),
    save,
    fill: (stub, accepted, next) => save({ ...stub, accepted }, next),
    logAttempt: ({ key }, attempt) => write(() => void store.callbacks.get(key)?.log.push(attempt)),
    expose,
    clearCause: (callback) => write(() => store.clearCause(callback)),
    dropState: (stateId) => Promise.reject(new Error(`nothing is swept, yet the state ${stateId} was to be dropped`)),
  };
}

/** What one process sees of the world. */
export function portsOf(world: World, process: Process): Ports {
  const { history, log, receivers, store, time } = world;
  const { clock } = process;
  const read = <Result>(effect: () => Result) => process.read('mongodb', effect);
  const nothing = () => {};
  return {
    clock,
    store: storeOf(world, process),
    log: {
      ticket: (draft) =>
        process.write('kafka', () => {
          const { tier, ticket } = ticketFor(draft, clock.now());
          log.append(tierTopic(tier), ticket.callback, { timestamp: clock.now(), value: ticket });
        }),
      outcome: (outcome) => process.write('kafka', () => void history.outcomes.push(outcome)),
      rejected: () => process.write('kafka', nothing),
    },
    lanes: {
      holder: (lane) => read(() => store.holders.get(lane)),
      first: (lane) => read(() => store.first(lane)),
      swap: (lane, from, to) => process.write('mongodb', () => store.swap(lane, from, to)),
    },
    backlog: {
      overdue: (before, after, limit) => read(() => store.overdue(before, after, limit)),
      lanes: (after) => read(() => store.lanes(after)),
      pauses: () => read(() => store.pauses()),
      paused: (addressee, after, limit) => read(() => store.paused(addressee, after, limit)),
    },
    rates: { take: (key, ratePerSecond) => read(() => store.takeSlot(key, ratePerSecond, time.now)) },
    rejections: { add: () => process.write('mongodb', nothing) },
    directory: directoryOf(world, process),
    sender: { send: (delivery) => receivers.send(process, delivery) },
    observer: {
      attempted: nothing,
      interrupted: nothing,
      ended: nothing,
      rejected: nothing,
      reconciled: (count) => void (history.reconciled += count),
      failed: (error) => error instanceof LostAnswer || world.errors.push(error),
    },
    policies: PRESETS,
    overloaded: () => time.now < world.faults.backlog.until,
  };
}
