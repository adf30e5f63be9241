import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import type { AttemptResult } from '../../../../src/domain/callback/attempt.js';
import type { Route } from '../../../../src/domain/destination/route.js';
import { weightOf } from '../../../../src/delivery/destinations/capacity.js';
import type { Destinations } from '../../../../src/delivery/destinations/destinations.js';
import { Permit } from '../../../../src/delivery/destinations/permit.js';
import { ModelStore } from '../../../simulation/model/store.js';
import { ACKNOWLEDGED, refused } from '../../domain/drafts.js';
import { destinationsOn, pass, routeTo } from './fakes.js';

type Answer = Permit | undefined;

const TIMEOUT: AttemptResult = { kind: 'unreachable', error: 'timeout', detail: '' };
const INTERRUPTED: AttemptResult = { kind: 'interrupted', detail: '' };
const shop = routeTo('shop.example');
const permits = (answers: Answer[]) => answers.filter((answer) => answer instanceof Permit);

let store: ModelStore;
let destinations: Destinations;
let waits: { waiting: number };

/** Asks for room `count` times, and sends whenever there is some. The list grows as answers come. */
async function ask(
  route: Route,
  count: number,
  { bodyBytes = 0, replyMs = -1, isParked = false, on = destinations } = {},
) {
  const answers: Answer[] = [];
  const take = (answer: Answer) => {
    answers.push(answer);
    answer?.sending();
    if (answer && replyMs >= 0) setTimeout(() => answer.release(ACKNOWLEDGED, 15_000), replyMs);
  };
  for (let n = 0; n < count; n++) void on.admit(route, { weight: weightOf(bodyBytes), waits, isParked }).then(take);
  await pass(0);
  return answers;
}

async function finish(route: Route, count: number, result: AttemptResult, on = destinations) {
  for (const permit of permits(await ask(route, count, { on }))) permit.release(result, 15_000);
}

beforeEach(() => {
  vi.useFakeTimers({ now: 1_000_000 });
  waits = { waiting: 0 };
  store = new ModelStore();
  destinations = destinationsOn(store);
});
afterEach(() => vi.useRealTimers());

describe("a destination's limit", () => {
  it('starts small and grows until a prompt receiver has had its whole backlog', async () => {
    const answers = await ask(shop, 1500, { replyMs: 100 });
    expect(answers).toHaveLength(32);
    await pass(1000);
    expect(permits(answers)).toHaveLength(1500);
  });

  it('halves once for the requests that time out together', async () => {
    const answers = await ask(shop, 8);
    await pass(15_000);
    for (const permit of permits(answers)) permit.release(TIMEOUT, 15_000);
    expect(destinations.report()).toMatchObject([{ limit: 16, inFlight: 0, failures: 8 }]);
  });

  it('is not raised by a 429', async () => {
    await finish(shop, 32, refused(429));
    expect(destinations.report()).toMatchObject([{ limit: 32 }]);
  });

  it('refuses what queued for a silent receiver, and then lets only a few queue', async () => {
    const answers = await ask(shop, 100);
    await pass(1200);
    expect(answers.slice(32)).toEqual(Array(68).fill(undefined));
    expect(waits.waiting).toBe(32);
    expect(await ask(shop, 100)).toEqual(Array(84).fill(undefined));
  });

  it('lets a callback that is parked already wait longer than a new one', async () => {
    await ask(shop, 32);
    const [fresh, parked] = [await ask(shop, 1), await ask(shop, 1, { isParked: true })];
    await pass(4900);
    expect([fresh, parked]).toEqual([[undefined], []]);
    await pass(200);
    expect(parked).toEqual([undefined]);
  });

  it("queues a second's worth beyond a tenant's concurrency, and refuses the rest at once", async () => {
    const narrow = routeTo('shop.example', [{ key: 'shop', concurrency: 2 }]);
    await ask(narrow, 1, { replyMs: 500 });
    await pass(500);
    const answers = await ask(narrow, 50, { replyMs: 500 });
    expect([permits(answers).length, answers.length]).toEqual([2, 46]);
    expect(destinations.report()).toMatchObject([{ deferred: 44 }]);
  });

  it('counts a large body as several requests', async () => {
    expect(permits(await ask(shop, 32, { bodyBytes: 1024 * 1024 }))).toHaveLength(31);
  });
});

describe('the concurrency that destinations share', () => {
  it.each([
    [Infinity, 4096],
    [768, 577],
  ])('is not used up by a thousand that hang, with %d sockets', async (socketLimit, fewerThan) => {
    destinations = destinationsOn(store, socketLimit);
    const healthy = routeTo('healthy.example');
    await finish(healthy, 1, ACKNOWLEDGED);
    let hanging = 0;
    for (let n = 0; n < 1000; n++) hanging += permits(await ask(routeTo(`hang-${n}.example`), 20)).length;
    expect(hanging).toBeLessThan(fewerThan);
    expect(permits(await ask(healthy, 32))).toHaveLength(32);
    expect(permits(await ask(routeTo('new.example'), 1))).toHaveLength(Number(socketLimit === Infinity));
  });
});

describe('the breaker', () => {
  it.each([
    [TIMEOUT, 1],
    [refused(502), 1],
    [refused(504), 1],
    [refused(500), 0],
    [refused(429), 0],
    [refused(503, 1000), 0],
    [{ kind: 'unreachable', error: 'blocked_address', detail: '' } as const, 0],
    [INTERRUPTED, 0],
  ])('after ten of %j counts %i open', async (result, open) => {
    await finish(shop, 10, result);
    expect(destinations.breakersOpen()).toBe(open);
  });

  it.each([
    ['the receiver is down', TIMEOUT],
    ['a fault of ours stops every attempt', INTERRUPTED],
  ])('lets one probe a second go when %s', async (_, result) => {
    await finish(shop, 10, result);
    const answers = await ask(shop, 3, { isParked: true });
    await pass(900);
    expect(answers).toEqual([]);
    await pass(200);
    expect(answers).toHaveLength(1);
    answers[0]!.release(result);
    await pass(800);
    expect(answers).toHaveLength(1);
    await pass(300);
    expect(permits(answers)).toHaveLength(2);
  });

  it('sends a second probe when the first has hung for 10 s', async () => {
    await finish(shop, 10, TIMEOUT);
    await pass(1000);
    await ask(shop, 1);
    await pass(9000);
    const next = await ask(shop, 1, { isParked: true });
    await pass(900);
    expect(next).toEqual([]);
    await pass(200);
    expect(permits(next)).toHaveLength(1);
  });

  it('closes on any other reply, and starts again from a small limit', async () => {
    await ask(shop, 1500, { replyMs: 100 });
    await pass(2000);
    await finish(shop, 10, TIMEOUT);
    await pass(1000);
    await finish(shop, 1, refused(404));
    expect(permits(await ask(shop, 100))).toHaveLength(32);
  });

  it('opens and closes for every instance', async () => {
    const other = destinationsOn(store);
    await finish(shop, 1, ACKNOWLEDGED, other);
    await pass(10);
    await finish(shop, 10, TIMEOUT);
    for (const instance of [destinations, other]) await instance.sync();
    expect(other.breakersOpen()).toBe(1);

    await pass(1000);
    await finish(shop, 1, ACKNOWLEDGED, other);
    for (const instance of [other, destinations]) await instance.sync();
    expect(destinations.breakersOpen()).toBe(0);
    expect(store.health.get(shop.destination)!.health).toMatchObject({ failingSince: undefined });
  });
});

describe('an idle destination', () => {
  it('is dropped from memory, and its failure stays stored', async () => {
    await finish(shop, 1, refused(500));
    for (const ms of [0, 180_000, 60_000]) await pass(ms).then(() => destinations.sync());
    expect(destinations.report()).toEqual([]);
    expect(store.health.get(shop.destination)!.health.failingSince).toBe(1_000_000);
  });

  it('costs no write if it is healthy, and no memory beyond ten thousand', async () => {
    for (let n = 0; n < 12_000; n++) {
      const permit = await destinations.admit(routeTo(`shop-${n}.example`), { weight: 1, waits, isParked: false });
      permit!.sending();
      permit!.release(ACKNOWLEDGED);
    }
    await pass(3000);
    await destinations.sync();
    expect([store.health.size, destinations['known'].size]).toEqual([0, 10_000]);
  });
});
