import { describe, expect, it } from 'vitest';
import { digest } from '../../../src/domain/callback/ids.js';
import type { TicketDraft } from '../../../src/domain/scheduling/ticket.js';
import { MongoOpenCallbacks } from '../../../src/mongo/callbacks/open-callbacks.js';
import { CallbackStore } from '../../../src/mongo/callbacks/store.js';
import { MongoLanes } from '../../../src/mongo/collections/lanes.js';
import { MongoRates } from '../../../src/mongo/collections/rates.js';
import { prepareSearch } from '../../../src/mongo/search/indexes.js';
import { countOpen } from '../../../src/mongo/search/destinations.js';
import { sweep } from '../../../src/mongo/callbacks/sweep.js';
import './search.suite.js';
import { Chance } from '../../simulation/chance.js';
import { ModelStore } from '../../simulation/model/store.js';
import { acceptedOf, IS_SHARDED, openDatabase, RETENTION_MS, stateOf } from './database.js';

const ENDED = 2000;
const OPEN = 300;

const mongo = await openDatabase();
const store = new CallbackStore(mongo, RETENTION_MS);
const openCallbacks = new MongoOpenCallbacks(mongo);
const lanes = new MongoLanes(mongo);
await Promise.all([prepareSearch(mongo), lanes.prepare()]);
const model = new ModelStore();
const chance = new Chance(1);

await Promise.all(
  Array.from({ length: ENDED + OPEN }, async (_, offset) => {
    const key = digest(String(offset));
    const parked = chance.pick([undefined, 'lane', 'pause'] as const);
    const lane = parked === 'lane' || chance.of(0.2) ? { name: `lane-${chance.between(1, 9)}`, offset } : undefined;
    const addressee = { tenant: chance.pick(['a', 'b", "c']), endpoint: chance.pick([undefined, 'mail']) };
    const accepted = acceptedOf(addressee, { lane });
    // Few distinct times, so that pages end in the middle of a tie.
    const open = { parked, dueAt: chance.between(1, 10), destination: `destination-${offset % 20}` };
    const state = stateOf(offset < ENDED ? { status: 'delivered', finishedAt: Date.now() } : open);
    const { stateId } = (await store.insert(key, accepted, state))!;
    model.insert(key, stateId, accepted, state);
    model.load(key);
    if (!lane) return;
    const waiter = { key, stateId, round: 1 };
    await lanes.enqueue(lane.name, offset, waiter);
    if (offset < ENDED) await lanes.dequeue(waiter);
    else model.enqueue(lane.name, offset, waiter);
  }),
);

async function allPages(page: (after: TicketDraft | undefined) => Promise<TicketDraft[]>) {
  const all: TicketDraft[] = [];
  for (let next = await page(undefined); next.length > 0; next = await page(next.at(-1))) all.push(...next);
  return all;
}

describe('the search for open callbacks', () => {
  it('pages through what is overdue, with none twice and none left out', async () => {
    const overdue = await allPages((after) => openCallbacks.overdue(8, after, 7));
    expect(overdue).toEqual(model.overdue(8, undefined, Infinity));
    expect(overdue.length).toBeGreaterThan(50);
  });

  it('names the open lanes, and the first callback of each', async () => {
    const names = await lanes.names(undefined);
    expect(names).toEqual(model.lanes());
    expect(await lanes.names('lane-7')).toEqual(['lane-8', 'lane-9']);
    const asked = [...names, 'no such lane'];
    expect(await Promise.all(asked.map(lanes.first))).toEqual(asked.map((name) => model.first(name)));
    expect(await Promise.all(asked.map((name) => lanes.lastOffset(name)))).toEqual(
      asked.map((name) => model.lastOffset(name)),
    );
  });

  it("pages through a tenant's open callbacks", async () => {
    const first = await openCallbacks.ofTenant('a', undefined, 100);
    const rest = await openCallbacks.ofTenant('a', first[99].state, 1000);
    expect([...first, ...rest]).toEqual(model.ofTenant('a', undefined, Infinity));
  });
});

describe.skipIf(IS_SHARDED)("MongoDB's profiler", () => {
  const after = model.overdue(8, undefined, Infinity).at(-10);
  it.each([
    ['overdue', 'dueAt', 5, () => openCallbacks.overdue(8, undefined, 5)],
    ['a later page of overdue', 'dueAt', 20, () => openCallbacks.overdue(8, after, 5)],
    ['lanes', 'lane', OPEN, () => lanes.names(undefined)],
    ['the first of a lane', 'lane', 2, () => lanes.first('lane-3')],
    ['the last of a lane', 'lane', 2, () => lanes.lastOffset('lane-3')],
    ["a tenant's open callbacks", 'tenant', 10, () => openCallbacks.ofTenant('a', undefined, 5)],
    ['the count for a destination', 'state.destination', 30, () => countOpen(mongo, 'destination-3')],
    ['the sweep', 'retainedFrom', 1, () => sweep(mongo, RETENTION_MS, 100)],
  ])('shows that %s uses the index on %s, and reads at most %i entries', async (_, field, most, query) => {
    const profile = mongo.db.collection('system.profile', { readConcern: { level: 'local' } });
    await mongo.db.command({ profile: 2 });
    await query();
    await mongo.db.command({ profile: 0 });
    const ran = await profile.findOne({ ns: /\.(states|laneQueues)$/ }, { sort: { $natural: -1 } });

    expect(ran!.planSummary).toMatch(new RegExp(`^(IXSCAN|DISTINCT_SCAN|COUNT_SCAN) { ${field}: 1`));
    expect(ran!.hasSortStage).toBeUndefined();
    expect(Math.max(ran!.keysExamined, ran!.docsExamined)).toBeLessThanOrEqual(most);
  });
});

describe("a lane's holder", () => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => ({ key: name, stateId: name, round: 1 }));

  it('is swapped only by a caller that names the current holder and its round', async () => {
    const steps = [
      [undefined, a, a],
      [undefined, b, a],
      [b, c, a],
      [{ ...a, round: 2 }, undefined, a],
      [{ ...a, key: 'b' }, undefined, a],
      [a, b, b],
      [b, undefined, undefined],
      [b, c, undefined],
    ];
    for (const [from, to, holder] of steps) {
      if (from) await lanes.swap('turns', from, to);
      else expect(await lanes.create('turns', to!)).toBe(to === holder);
      expect(await lanes.holder('turns')).toEqual(holder);
    }
  });

  it('makes room for the next at once when it vacates the lane, and no other can vacate it', async () => {
    await lanes.create('vacated', a);
    await lanes.vacate('vacated', b);
    expect(await lanes.create('vacated', c)).toBe(false);
    await lanes.vacate('vacated', a);
    expect(await lanes.create('vacated', c)).toBe(true);
    expect(await lanes.holder('vacated')).toEqual(c);
  });
});

describe('a rate', () => {
  it('gives two instances one second of evenly spaced slots between them', async () => {
    const instances = [new MongoRates(mongo), new MongoRates(mongo)];
    const from = Date.now();
    const asked = await Promise.all(instances.map((rates) => rates.take('shop', 50, 100)));
    const tookMs = Date.now() - from;

    const slots = asked.flat();
    expect(slots.length).toBeGreaterThanOrEqual(50);
    expect(slots.length).toBeLessThanOrEqual(51 + Math.ceil(tookMs / 20));
    expect(slots).toEqual(expect.arrayContaining([0, 20, 40, 980]));
    expect(Math.max(...slots)).toBeLessThanOrEqual(1000);
    expect(await instances[0].take('another shop', 50, 1)).toEqual([0]);
  });

  it('of less than one a second gives no second slot until the interval is nearly over', async () => {
    const rates = new MongoRates(mongo);
    expect([await rates.take('slow', 0.001, 2), await rates.take('slow', 0.001, 2)]).toEqual([[0], []]);
  });
});
