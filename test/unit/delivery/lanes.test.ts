import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { Engine } from '../../../src/delivery/engine.js';
import { Lanes } from '../../../src/delivery/pipeline/lanes.js';
import type { Ports } from '../../../src/delivery/ports.js';
import { laneOf } from '../../../src/delivery/handlers/acceptance.js';
import { keyOf } from '../../../src/domain/callback/ids.js';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import type { TicketDraft } from '../../../src/domain/scheduling/ticket.js';
import { ModelStore } from '../../simulation/model/store.js';
import { ACKNOWLEDGED } from '../domain/drafts.js';
import { fakeClock, pass, routeTo } from './destinations/fakes.js';

const ORDERED = { tenant: 'shop', url: 'https://shop.example/', orderingKey: 'account' };
const LANE = laneOf({ ...ORDERED, id: '' })!;

let store: ModelStore;
let ports: Ports;
let engine: Engine;
let offset: number;
let replyAfterMs: number;
let sent: string[];
let tickets: TicketDraft[];
let assignment: { isRevoked: boolean };

function request(id: string, fields = {}) {
  const record = { topic: 'requested', partition: 0, offset: offset++, timestamp: Date.now() };
  const input = { kind: 'request', request: { ...ORDERED, id, ...fields } } as const;
  return engine.input(input, { ...record, key: null, value: null, headers: [] }, assignment);
}
const ids = (length: number) => Array.from({ length }, (_, index) => `pay-${index}`);
const parkedCount = () => [...store.open].filter(({ state }) => state.parked === 'lane').length;

beforeEach(async () => {
  vi.useFakeTimers({ now: 1_800_000_000_000 });
  [store, offset, replyAfterMs, sent, tickets, assignment] = [new ModelStore(), 0, 5, [], [], { isRevoked: false }];
  const later =
    (method: keyof ModelStore) =>
    async (...args: unknown[]) =>
      store[method](...args);
  ports = {
    clock: fakeClock,
    policies: PRESETS,
    directory: { policyOf: () => undefined, isTenantRemoved: () => false, route: () => routeTo('shop.example') },
    store: {
      insert: async (key, accepted, state) => {
        const inserted = store.insert(key, `state-${offset}-${store.callbacks.size}`, accepted, state);
        if (!state.claimed) store.load(key);
        return inserted;
      },
      load: later('load'),
      save: async (callback, next, attempt) => store.save(callback, next, {}, attempt),
    },
    lanes: {
      holder: async (lane) => store.holders.get(lane),
      vacate: later('swap'),
      ...Object.fromEntries(
        (['first', 'lastOffset', 'create', 'swap', 'enqueue', 'dequeue'] as const).map((name) => [name, later(name)]),
      ),
    },
    sender: {
      send: ({ request: { id } }) => {
        sent.push(id);
        return new Promise((resolve) => setTimeout(resolve, replyAfterMs, ACKNOWLEDGED));
      },
    },
    publisher: { ticket: async (draft) => void tickets.push(draft), outcome: async () => {} },
    observer: { attempted() {}, ended() {}, failed: (error) => expect.unreachable(String(error)) },
    commandPartitions: {
      readingOf: () => assignment,
      names: () => ['requested:0'],
      watermarks: () => [{ partition: 'requested:0', time: Infinity, holds: [] }],
    },
    watermarkStore: { publish: async () => {} },
    rejections: { lastOffset: async () => -1 },
    overloaded: () => false,
    socketLimit: Infinity,
  } as Ports;
  engine = new Engine(ports);
  await engine.watermarks.exchange();
});
afterEach(() => vi.useRealTimers());

describe("a lane's backlog", () => {
  it('goes to a fast receiver in order, with no ticket, even after one slow reply', async () => {
    for (const id of ids(3000)) void request(id);
    await pass(100);
    replyAfterMs = 400;
    await pass(10);
    replyAfterMs = 5;
    await pass(16_000);
    expect(sent).toEqual(ids(3000));
    expect([tickets, store.holders.size]).toEqual([[], 0]);
  });

  it('waits in memory for a slow receiver if it is short', async () => {
    replyAfterMs = 300;
    for (const id of ids(20)) void request(id);
    await pass(6000);
    expect([sent, tickets]).toEqual([ids(20), []]);
  });

  it.each([
    [300, 2000],
    [1900, 1001],
  ])(
    'is parked if it is long and each reply takes %d ms, and holds its offsets for under %d ms',
    async (ms, heldMs) => {
      replyAfterMs = ms;
      for (const id of ids(1000)) void request(id);
      await pass(heldMs);
      expect(parkedCount()).toBe(1000 - sent.length);
    },
  );

  it.each([
    ['its partition is revoked', () => (assignment.isRevoked = true)],
    ['the instance stops', () => engine.stopBacklogs()],
  ])('is left for the next reader once %s', async (_, end) => {
    const results = Promise.all(ids(100).map((id) => request(id)));
    await pass(12);
    void end();
    await pass(20);
    expect(sent).toEqual(ids(4));
    expect(await results).toEqual([...Array(4).fill(undefined), ...Array(96).fill('abandoned')]);
  });
});

it('gives the next callback a ticket if a failover has undone the freeing of its lane', async () => {
  ports.lanes.vacate = async () => {};
  await Promise.all([request('pay-0'), request('pay-1'), pass(20)]);
  const next = keyOf('shop', 'pay-1');
  expect([sent, tickets, store.holders.get(LANE)]).toMatchObject([['pay-0'], [{ callback: next }], { key: next }]);
});

it('frees a lane for good if no request is waiting for it', async () => {
  ports.lanes.vacate = async () => {};
  await Promise.all([request('pay-0'), pass(20)]);
  expect([sent, store.holders.size]).toEqual([['pay-0'], 0]);
});

it('frees the lane after a request that only repeats an id', async () => {
  await Promise.all([request('pay-0'), request('pay-0'), pass(20)]);
  expect([sent, store.holders.size]).toEqual([['pay-0'], 0]);
});

it("keeps a callback's place if a crash came between its save and its entry in the queue", async () => {
  replyAfterMs = 5000;
  void request('pay-0');
  await Promise.all([request('pay-1'), pass(1100)]);
  store.queued.clear();
  offset = 1;
  engine = new Engine(ports);
  await engine.watermarks.exchange();
  await Promise.all([request('pay-1'), request('pay-2')]);
  expect([...store.queued.values()].map(({ waiter }) => waiter.key)).toEqual(
    ids(3)
      .slice(1)
      .map((id) => keyOf('shop', id)),
  );
});

it('passes over a callback that is still in the queue though it has ended', async () => {
  await Promise.all([request('pay-0'), pass(20)]);
  const { key, stateId } = store.load(keyOf('shop', 'pay-0'))!;
  store.enqueue(LANE, 0, { key, stateId, round: 1 });
  await request('pay-1');
  expect([tickets, store.queued.size]).toMatchObject([[{ callback: keyOf('shop', 'pay-1') }], 1]);
});

describe('after a crash between taking a lane and the first save', () => {
  beforeEach(() => new Lanes(ports).tryHold(LANE, keyOf('shop', 'pay-0')));

  it('gives the callback a ticket when its record is read again', async () => {
    await Promise.all([request('pay-0'), request('pay-1')]);
    expect(new Set(tickets.map(({ callback }) => callback))).toEqual(new Set([keyOf('shop', 'pay-0')]));
  });

  it('keeps the lane for it, until the reconciler finds that its record is lost', async () => {
    await request('pay-1');
    const lanes = new Lanes(ports);
    expect([sent, tickets, await lanes.stallFingerprint(LANE)]).toEqual([[], [], expect.any(String)]);
    await lanes.restart(LANE);
    expect(tickets).toMatchObject([{ callback: keyOf('shop', 'pay-1') }]);
  });
});
