import type { Callback, State } from '../../../src/domain/callback/callback.js';
import type { Attempt } from '../../../src/domain/callback/attempt.js';
import type { Backlogs, Store } from '../../../src/domain/ports.js';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import { ticketFor } from '../../../src/domain/scheduling/ticket.js';
import { tierTopic } from '../../../src/domain/scheduling/tiers.js';
import type { Ports } from '../../../src/delivery/ports.js';
import { sleep } from '../../../src/runtime/clock.js';
import type { World } from '../world.js';
import { directoryOf } from './directory.js';
import { disable } from './pauses.js';
import { COMMAND, REQUESTED } from './log.js';
import { LostReplyError, type Process } from './process.js';
import type { Reader } from './reader.js';

const SLOW_CALL_MS = 25;

/** A body of odd length counts as large, so that about half of all loads leave the body out. */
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
  /** Slows down the flooding tenant's calls to the store, to stand for there being thousands of times more of them. */
  const slowly = async (tenant: string | undefined) => {
    const { slowness, time } = world;
    if (!slowness || tenant !== slowness.tenant) return;
    slowness.to = Math.max(slowness.to, time.now) + SLOW_CALL_MS;
    await sleep(process.clock, slowness.to - time.now);
  };
  return {
    async insert(key, accepted, state) {
      await slowly(accepted?.request.tenant);
      const stateId = world.newStateId();
      const inserted = await write(() => store.insert(key, stateId, accepted, state));
      if (inserted && !state.claimed) await expose(inserted);
      return inserted;
    },
    async load(key) {
      await slowly(store.callbacks.get(key)?.accepted?.request.tenant);
      return read(() => withoutLargeBody(store.load(key)));
    },
    body: ({ key }) => read(() => store.load(key)?.accepted?.request.body),
    save,
    fill: (stub, accepted, next) => save({ ...stub, accepted }, next),
    logAttempt: ({ key }, attempt) => write(() => void store.callbacks.get(key)?.log.push(attempt)),
    expose,
    clearCause: (callback) => write(() => store.clearCause(callback)),
    dropState: (stateId) => Promise.reject(new Error(`nothing is swept, yet the state ${stateId} was to be dropped`)),
  };
}

function backlogsOf({ backlogs }: World, process: Process): Backlogs {
  const write = <Result>(effect: () => Result) => process.write('mongodb', effect);
  return {
    add: (ticket) => write(() => backlogs.insert(ticket)).then(() => write(() => backlogs.open(ticket))),
    remove: (ticket) => write(() => backlogs.remove(ticket)),
    page: (destination, after, limit) => process.read('mongodb', () => backlogs.page(destination, after, limit)),
    givenUp: (destination, downMs, limit) =>
      process.read('mongodb', () => backlogs.givenUp(destination, downMs, limit)),
    expired: (now, limit) => process.poll('mongodb', () => backlogs.expired(now, limit)),
    lease: (now, until, limit) => process.poll('mongodb', () => backlogs.lease(now, until, limit)),
    renew: (lease, until) => process.read('mongodb', () => backlogs.renew(lease, until)),
    release: (lease, dueAt, isEmpty) => process.read('mongodb', () => backlogs.release(lease, dueAt, isEmpty)),
  };
}

/** Builds the engine's ports for one simulated process. */
export function portsOf(world: World, process: Process, readers: Set<Reader>): Ports {
  const { history, log, receivers, store, time } = world;
  const { clock } = process;
  const { limits } = history.health;
  const read = <Result>(effect: () => Result) => process.read('mongodb', effect);
  const nothing = () => {};
  return {
    clock,
    store: storeOf(world, process),
    publisher: {
      ticket: (draft) =>
        process.write('kafka', () => {
          const { tier, ticket } = ticketFor(draft, clock.now());
          const written =
            world.hasFormat1Tickets && world.chance.of(0.5) ? { ...ticket, format: 1, tenant: undefined } : ticket;
          log.partitionFor(tierTopic(tier), ticket.callback).append(written, clock.now(), { ticket });
        }),
      outcome: (outcome) => process.write('kafka', () => void history.outcomes.push(outcome)),
      rejected: () => process.write('kafka', nothing),
      health: (event) => process.write('kafka', () => history.health.events.push(event) > 0),
    },
    lanes: {
      holder: (lane) => read(() => store.holders.get(lane)),
      enqueue: (lane, offset, waiter) => process.write('mongodb', () => store.enqueue(lane, offset, waiter)),
      dequeue: (waiter) => process.write('mongodb', () => store.dequeue(waiter)),
      names: (after) => read(() => store.lanes(after)),
      first: (lane) => read(() => store.first(lane)),
      lastOffset: (lane) => read(() => store.lastOffset(lane)),
      create: (lane, holder) => process.write('mongodb', () => store.create(lane, holder)),
      swap: (lane, from, to) => process.write('mongodb', () => store.swap(lane, from, to)),
      // One in ten has no effect, as if a failover had undone it.
      vacate: (lane, from) =>
        process.write('mongodb', () => (world.chance.of(0.1) ? undefined : store.swap(lane, from))),
    },
    openCallbacks: {
      overdue: (before, after, limit) => read(() => store.overdue(before, after, limit)),
      ofTenant: (tenant, after, limit) => read(() => store.ofTenant(tenant, after, limit)),
    },
    backlogs: backlogsOf(world, process),
    health: {
      load: (destination) => process.poll('mongodb', () => store.health.get(destination)),
      save: (stored) => process.write('mongodb', () => store.saveHealth(stored)),
      dueForReview: (now, limit) => process.poll('mongodb', () => store.dueForReview(now, limit, limits)),
      withUnpublished: (limit) => process.poll('mongodb', () => store.withUnpublished(limit)),
      countOpen: (name) => read(() => [...store.open].filter(({ state }) => state.destination === name).length),
    },
    uptime: {
      load: () => process.poll('mongodb', () => store.uptime),
      save: (uptime) => process.poll('mongodb', () => void (store.uptime = uptime)),
    },
    disabler: { disable: (endpoint, why) => process.write('mongodb', () => disable(world, endpoint, why)) },
    limits,
    commandPartitions: {
      names: () => [...log.of(REQUESTED), ...log.of(COMMAND)].map(({ topic, index }) => `${topic}:${index}`),
      watermarks: () =>
        [...readers].flatMap(({ partition }) => (partition.name.startsWith('retry.') ? [] : partition.watermark())),
      readingOf: (topic, index) =>
        [...readers].find(({ partition }) => partition.name === topic && partition.partition === index),
    },
    watermarkStore: {
      publish: (watermarks) => process.poll('mongodb', () => void store.watermarks.set(process.name, watermarks)),
      load: () => process.poll('mongodb', () => [...store.watermarks.values()].flat()),
    },
    rates: { take: (key, ratePerSecond, count) => read(() => store.takeSlots(key, ratePerSecond, count, time.now)) },
    rejections: {
      add: (eventId, rejection, place) => process.write('mongodb', () => store.reject(eventId, rejection, place)),
      of: (place) => read(() => store.rejectionsOf(place)),
      lastOffset: (topic, partition) => process.poll('mongodb', () => store.lastRejected(topic, partition)),
    },
    directory: directoryOf(world, process),
    sender: { send: (delivery) => receivers.send(process, delivery) },
    observer: {
      attempted: nothing,
      interrupted: nothing,
      ended: nothing,
      rejected: nothing,
      reconciled: (count) => void (history.reconciled += count),
      failed: (error) => error instanceof LostReplyError || world.errors.push(error),
    },
    policies: PRESETS,
    socketLimit: Infinity,
    overloaded: () => time.now < world.faults.backlog.until,
  };
}
