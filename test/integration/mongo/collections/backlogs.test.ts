import { describe, expect, it } from 'vitest';
import { UNKNOWN_HEALTH } from '../../../../src/domain/destination/health.js';
import type { ParkedTicket } from '../../../../src/domain/scheduling/parked-ticket.js';
import type { Lease } from '../../../../src/domain/ports.js';
import { MongoBacklogs } from '../../../../src/mongo/collections/backlogs.js';
import { MongoHealth } from '../../../../src/mongo/collections/destination-health.js';
import { Chance } from '../../../simulation/chance.js';
import { ModelBacklogs } from '../../../simulation/model/backlogs.js';
import { IS_SHARDED, openDatabase, RETENTION_MS } from '../database.js';

const mongo = await openDatabase();
const backlogs = new MongoBacklogs(mongo);
await backlogs.prepare();

const ticketOf = (number: number, fields: Partial<ParkedTicket>): ParkedTicket => ({
  callback: `key-${number}`,
  state: `state-${number}`,
  version: 1,
  tenant: 'shop',
  parkedAt: 1,
  parkedAtDownMs: 0,
  giveUpAtDownMs: number,
  ...fields,
});

describe('the backlogs', () => {
  it("behave as the simulation's model does, through any series of calls", async () => {
    const [model, chance] = [new ModelBacklogs(), new Chance(1)];
    const destination = () => chance.pick(['a', 'b", "c', '$d']);
    const held: [real: Lease, modelled: Lease][] = [];
    const shown = (leases: Lease[]) =>
      leases.map((it) => ({ ...it, token: 0 })).sort((a, b) => a.destination.localeCompare(b.destination));
    const anyTicket = () => chance.pick(model.tickets);
    let now = 0;
    const calls = {
      async add() {
        const name = chance.of(0.9) ? destination() : undefined;
        const fields = {
          destination: name,
          tenant: `of ${name}`,
          parkedAt: chance.between(1, 5),
          expiresAt: chance.of(0.3) ? now : undefined,
        };
        const ticket = (chance.of(0.1) && anyTicket()) || ticketOf(now, fields);
        await backlogs.add(ticket);
        model.insert(ticket);
        model.open(ticket);
      },
      async remove() {
        const ticket = anyTicket();
        if (ticket) await backlogs.remove(ticket).then(() => model.remove(ticket));
      },
      async read() {
        const [name, after] = [destination(), chance.of(0.7) ? anyTicket() : undefined];
        expect(await backlogs.page(name, after, 3)).toEqual(model.page(name, after, 3));
        expect(await backlogs.givenUp(name, now / 2, 3)).toEqual(model.givenUp(name, now / 2, 3));
        expect(await backlogs.expired(now / 2, 3)).toEqual(model.expired(now / 2, 3));
      },
      async lease() {
        const [real, modelled] = [await backlogs.lease(now, now + 20, 10), model.lease(now, now + 20, 10)];
        expect(shown(real)).toEqual(shown(modelled));
        for (const lease of real) held.push([lease, modelled.find((it) => it.destination === lease.destination)!]);
      },
      async renew() {
        const [real, modelled] = chance.pick(held.slice(-4)) ?? [];
        if (real) expect(await backlogs.renew(real, now + 20)).toBe(model.renew(modelled, now + 20));
      },
      async release() {
        const [real, modelled] = chance.pick(held.slice(-4)) ?? [];
        const isEmpty = chance.of(0.5);
        if (real) await backlogs.release(real, now + 3, isEmpty).then(() => model.release(modelled!, now + 3, isEmpty));
      },
      async makeDue() {
        const tenant = `of ${destination()}`;
        await backlogs.makeDue(tenant).then(() => model.makeDue(tenant));
      },
    };
    while (++now <= 400) await calls[chance.pick(['add', ...Object.keys(calls)])]();
    expect(held.length).toBeGreaterThan(20);
    expect(await mongo.db.collection('backlogs').countDocuments()).toBe(model.backlogs.size);
  });

  it.skipIf(IS_SHARDED)('read a few index entries for a lease or a page, however long the backlog', async () => {
    const tickets = Array.from({ length: 3000 }, (_, n) =>
      ticketOf(1000 + n, { destination: 'long', parkedAt: n >> 10 }),
    );
    await Promise.all(tickets.map((ticket) => backlogs.add(ticket)));
    await mongo.db.command({ profile: 2 });
    await backlogs.lease(0, 100, 10);
    await backlogs.page('long', tickets[1500], 5);
    await backlogs.givenUp('long', 1e9, 5);
    await mongo.db.command({ profile: 0 });
    const profile = mongo.db.collection('system.profile', { readConcern: { level: 'local' } });
    const ran = await profile.find({ ns: /\.(parked|backlogs)$/ }).toArray();
    expect(ran.length).toBeGreaterThanOrEqual(5);
    expect(Math.max(...ran.flatMap(({ keysExamined, docsExamined }) => [keysExamined, docsExamined]))).toBeLessThan(50);
  });
});

it("a destination's health is saved only over the revision that was read", async () => {
  const store = new MongoHealth(mongo, { failingAfter: 1000, disableAfter: Infinity, retention: RETENTION_MS });
  const stored = (revision: number, downMs: number) => ({
    destination: 'shop',
    tenant: 'shop',
    host: 'shop.example',
    revision,
    health: { ...UNKNOWN_HEALTH, downMs },
  });
  for (const [revision, downMs] of [
    [1, 10],
    [1, 20],
    [2, 30],
    [2, 40],
  ])
    await store.save(stored(revision, downMs));
  expect([await store.load('shop'), await store.load('other')]).toEqual([stored(2, 30), undefined]);
});
