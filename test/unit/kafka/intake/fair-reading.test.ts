import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CombinedWatermark } from '../../../../src/domain/scheduling/watermark.js';
import { InputIntake } from '../../../../src/kafka/intake/input-intake.js';
import { CommandScan, Partition } from '../../../../src/kafka/intake/partition.js';
import { record, settled, signals, T0 } from '../records.js';

const request = (tenant: string, id = 'pay') => ({ tenant, id, url: 'https://shop.example/' });
const cancel = (tenant: string, id = 'pay') => ({ action: 'cancel', tenant, id });
const times = <T>(count: number, item: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => item(index));

/** A partition of `values` behind an intake with room for 64, and an engine that finishes records only when told to. */
function reading(values: object[], { perFetch = 1000, stableEnd = values.length } = {}) {
  const log = values.map((value, offset) => record(offset, value));
  const partition = new Partition('callback.requested', 'requested', 0, 0);
  const handed: { tenant: string; offset: number }[] = [];
  const unfinished = new Map<number, () => void>();
  const input = ({ request, command }: any, { offset }) => {
    handed.push({ tenant: (request ?? command).tenant, offset });
    return new Promise<void>((finish) => unfinished.set(offset, finish));
  };
  const engine = { input, room: () => 1024, isReadyForInput: () => true };
  const intake = new InputIntake({ waitFor() {} }, engine, signals, { queued: 64, running: 16 });
  let now = T0;

  /** Fetches and hands over until nothing more moves. Each call is a second later. */
  function run() {
    now += 1000;
    for (let isMoving = true; isMoving;) {
      isMoving = false;
      const scan = partition.scanIfStuck(now);
      for (const feed of [partition, ...partition.activeBackfills(), ...(scan ? [scan] : [])]) {
        if (!feed.needsFetch(now)) continue;
        const end = Math.min(feed.position! + perFetch, feed instanceof CommandScan ? log.length : stableEnd);
        feed.fill(log.slice(feed.fetchOffset(now), end).values(), 1, now);
        feed.sawEnd({ offset: log.length, stable: stableEnd, time: now });
        if (feed.peek()) intake.offer(feed);
        isMoving ||= feed.peek() !== undefined;
      }
      while (intake.read(now));
      while (intake.step()) isMoving = true;
    }
  }

  async function finish(offsets = [...unfinished.keys()]) {
    for (const offset of offsets) unfinished.get(offset)!();
    for (const offset of offsets) unfinished.delete(offset);
    await settled();
    run();
  }

  const allows = (tenant: string, id = 'pay') =>
    new CombinedWatermark(['requested:0'], [partition.watermark()]).allows(now, tenant, id);
  run();
  return { partition, handed, unfinished, run, finish, allows };
}

describe("one tenant's backlog", () => {
  it("does not stand in front of another tenant's record, and keeps the offset from being committed", async () => {
    const { partition, handed, finish } = reading([...times(5000, () => request('flood')), request('shop')]);
    expect(handed).toHaveLength(9);
    expect(handed).toContainEqual({ tenant: 'shop', offset: 5000 });
    await finish([5000]);
    expect([partition.position, partition.committable(), partition.earliestDue()]).toEqual([5001, 0, T0]);
  });

  it("does not stand in front of another tenant's large backlog either", async () => {
    const { handed, finish } = reading([...times(5000, () => request('flood')), ...times(200, () => request('shop'))]);
    for (let rounds = 0; rounds < 60; rounds++) await finish();
    expect(handed.filter(({ tenant }) => tenant === 'shop')).toHaveLength(200);
    expect(handed.length).toBeLessThan(1000);
  });

  it("has every record handed over once and in its tenant's order, and none committed or covered by the watermark too soon", async () => {
    const runs = fc.array(fc.tuple(fc.nat(6), fc.integer({ min: 1, max: 60 }), fc.boolean()), {
      minLength: 1,
      maxLength: 15,
    });
    const property = fc.asyncProperty(
      runs,
      fc.integer({ min: 1, max: 80 }),
      fc.nat(3),
      async (runs, perFetch, pick) => {
        const values = runs.flatMap(([tenant, count, isCommand]) =>
          times(count, (n) => (isCommand ? cancel : request)(`t${tenant}`, `pay-${n}`)),
        );
        const { partition, handed, unfinished, finish, allows } = reading(values, { perFetch });
        const left = new Set(values.keys());
        while (unfinished.size > 0) {
          expect(partition.committable()).toBeLessThanOrEqual(Math.min(...left));
          const command = [...left].map((offset) => values[offset]).findLast((value) => 'action' in value);
          if (command) expect(allows(command.tenant, command.id)).toBe(false);
          const offsets = [...unfinished.keys()].reverse().slice(0, 1 + 4 * pick);
          for (const offset of offsets) left.delete(offset);
          await finish(offsets);
        }
        expect([handed.length, left.size, partition.committable(), allows('t0')]).toEqual([
          values.length,
          0,
          values.length,
          true,
        ]);
        for (const tenant of new Set(values.map((value) => value.tenant))) {
          const offsets = handed.filter((it) => it.tenant === tenant).map(({ offset }) => offset);
          expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
        }
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

describe('the watermark', () => {
  it('holds back only the tenant whose commands are left behind', () => {
    const { allows } = reading(times(5000, (n) => cancel('flood', `pay-${n}`)));
    expect([allows('flood', 'any'), allows('shop')]).toEqual([false, true]);
  });

  it('holds back only the request whose command is waiting, until that is applied', async () => {
    const { allows, finish } = reading([cancel('shop', 'pay-1')]);
    expect([allows('shop', 'pay-1'), allows('shop', 'pay-2')]).toEqual([false, true]);
    await finish();
    expect(allows('shop', 'pay-1')).toBe(true);
  });

  it('gets past an open transaction, but for the commands that are behind it', () => {
    const values = [request('shop'), request('uncommitted'), cancel('shop', 'pay-1')];
    const { partition, handed, allows, run } = reading(values, { stableEnd: 1 });
    run();
    expect([handed.length, allows('shop', 'pay-1'), allows('shop', 'pay-2')]).toEqual([1, false, true]);
    expect(partition.unreadSince()).toBe(T0 + 1000);
  });

  it('gets past a backlog of very many tenants, none of which is worth skipping', () => {
    const { allows, run } = reading([...times(2000, (n) => request(`tenant-${n}`)), cancel('shop', 'pay-1')]);
    run();
    expect([allows('shop', 'pay-1'), allows('shop', 'pay-2')]).toEqual([false, true]);
  });
});
