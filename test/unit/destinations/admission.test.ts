import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import type { AttemptResult } from '../../../src/callback/attempt.js';
import type { Limit, Route } from '../../../src/callback/route.js';
import { Destinations } from '../../../src/destinations/destinations.js';
import { type Admission, Permit } from '../../../src/destinations/permit.js';
import { ACKNOWLEDGED, refused } from '../lifecycle/drafts.js';

const TIMEOUT: AttemptResult = { kind: 'unreachable', error: 'timeout', detail: '' };
const routeTo = (host: string, limits: Limit[] = []): Route => ({
  destination: host,
  tenant: 'shop',
  url: `https://${host}/`,
  host,
  paused: false,
  limits,
});
const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);
const permits = (answers: Admission[]) => answers.filter((answer) => answer instanceof Permit);

let destinations: Destinations;
let waits: { waiting: number };

/** Asks for room `count` times, and sends whenever there is some. The list grows as answers come. */
async function ask(route: Route, count: number, { bodyBytes = 0, replyMs = -1 } = {}) {
  const answers: Admission[] = [];
  const take = (answer: Admission) => {
    answers.push(answer);
    if (!(answer instanceof Permit)) return;
    answer.sending();
    if (replyMs >= 0) setTimeout(() => answer.release(ACKNOWLEDGED, 15_000), replyMs);
  };
  for (let n = 0; n < count; n++) void Promise.resolve(destinations.admit(route, bodyBytes, waits)).then(take);
  await pass(0);
  return answers;
}

async function finish(route: Route, count: number, result: AttemptResult) {
  for (const permit of permits(await ask(route, count))) permit.release(result, 15_000);
}

beforeEach(() => {
  vi.useFakeTimers({ now: 1_000_000 });
  const after = (ms: number, task: () => void) => {
    const timer = setTimeout(task, ms);
    return () => clearTimeout(timer);
  };
  const clock = { now: () => Date.now(), random: () => 0, after };
  waits = { waiting: 0 };
  destinations = new Destinations({ clock, rates: { take: async () => 0 }, overloaded: () => false });
});
afterEach(() => vi.useRealTimers());

describe("a destination's limit", () => {
  const shop = routeTo('shop.example');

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
    expect(destinations.report()).toMatchObject([{ limit: 16, inFlight: 0, failures: 8, lastError: 'timeout' }]);
  });

  it('holds what queued for a receiver that says nothing, and then holds at once', async () => {
    const answers = await ask(shop, 100);
    await pass(1200);
    expect(answers.slice(32)).toMatchObject(Array.from({ length: 68 }, () => ({ kind: 'held', breakerOpen: false })));
    expect(await ask(shop, 1)).toMatchObject([{ kind: 'held' }]);
    expect(waits.waiting).toBe(32);
  });

  it('spaces the holds of all silent receivers 10 ms apart, up to 30 s, and starts anew once they are over', async () => {
    const [first, second] = [await ask(shop, 1032), await ask(routeTo('other.example'), 3032)];
    await pass(1200);
    expect([first[32], first.at(-1), second[32], second.at(-1)]).toMatchObject(
      [10, 10_000, 10_010, 30_000].map((leastMs) => ({ leastMs })),
    );
    await pass(30_000);
    expect(await ask(shop, 1)).toMatchObject([{ kind: 'held', leastMs: 10 }]);
  });

  it('does not lengthen the holds of a receiver that answered a moment ago', async () => {
    await finish(shop, 1, ACKNOWLEDGED);
    const answers = await ask(shop, 2000);
    await pass(1200);
    expect(answers.at(-1)).toMatchObject({ kind: 'held', leastMs: 0 });
    await pass(4000);
    expect(await ask(shop, 1)).toMatchObject([{ kind: 'held', leastMs: 10 }]);
  });

  it("defers what exceeds a tenant's concurrency, each to a time of its own", async () => {
    const narrow = routeTo('shop.example', [{ key: 'shop', concurrency: 2 }]);
    await ask(narrow, 1, { replyMs: 500 });
    await pass(500);
    const answers = await ask(narrow, 50, { replyMs: 500 });
    expect(permits(answers)).toHaveLength(2);
    const times = answers.flatMap((answer) => (answer.kind === 'deferred' ? answer.until : []));
    expect(times).toHaveLength(44);
    expect(new Set(times.slice(1).map((time, index) => time - times[index]!))).toEqual(new Set([250]));
  });

  it('does not let one slow reply put a backlog off for long', async () => {
    const narrow = routeTo('shop.example', [{ key: 'shop', concurrency: 3 }]);
    await ask(narrow, 1, { replyMs: 10_000 });
    await pass(10_000);
    const answers = await ask(narrow, 1000);
    const waits = answers.flatMap((answer) => (answer.kind === 'deferred' ? answer.until - Date.now() : []));
    expect(waits.length).toBeGreaterThan(990);
    expect(Math.max(...waits)).toBeLessThanOrEqual(30_000);
  });

  it('counts a large body for more', async () => {
    expect(permits(await ask(shop, 32, { bodyBytes: 1024 * 1024 }))).toHaveLength(31);
  });
});

describe('the room that destinations share', () => {
  it('is not used up by a thousand that hang', async () => {
    const healthy = routeTo('healthy.example');
    await finish(healthy, 1, ACKNOWLEDGED);
    let hanging = 0;
    for (let n = 0; n < 1000; n++) hanging += permits(await ask(routeTo(`hang-${n}.example`), 20)).length;
    expect(hanging).toBeLessThan(4096);
    expect(permits(await ask(healthy, 32))).toHaveLength(32);
    expect(permits(await ask(routeTo('new.example'), 1))).toHaveLength(1);
  });
});

describe('the breaker', () => {
  const shop = routeTo('shop.example');

  it.each([
    [TIMEOUT, 1],
    [refused(502), 1],
    [refused(504), 1],
    [refused(500), 0],
    [refused(429), 0],
    [{ kind: 'unreachable', error: 'blocked_address', detail: '' } as const, 0],
    [{ kind: 'interrupted', detail: '' } as const, 0],
  ])('after ten of %j counts %i open', async (result, open) => {
    await finish(shop, 10, result);
    expect(destinations.breakersOpen()).toBe(open);
  });

  it('lets one attempt run at a time, and one start each second', async () => {
    await finish(shop, 10, TIMEOUT);
    const [probe, ...rest] = await ask(shop, 3);
    expect(rest).toMatchObject([1, 2].map(() => ({ kind: 'held', breakerOpen: true })));
    (probe as Permit).release(refused(503));
    const next = await ask(shop, 1);
    await pass(900);
    expect(next).toEqual([]);
    await pass(200);
    expect(permits(next)).toHaveLength(1);
  });

  it('closes on any other reply', async () => {
    await finish(shop, 10, TIMEOUT);
    await finish(shop, 1, refused(404));
    expect(permits(await ask(shop, 8))).toHaveLength(8);
  });
});

it('forgets a destination that is out of use', async () => {
  await finish(routeTo('shop.example'), 1, ACKNOWLEDGED);
  expect(destinations.report()).toHaveLength(1);
  await pass(180_000);
  destinations.age();
  expect(destinations.report()).toEqual([]);
});
