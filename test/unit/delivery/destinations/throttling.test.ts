import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { ModelStore } from '../../../simulation/model/store.js';
import { ACKNOWLEDGED, refused } from '../../domain/drafts.js';
import { destinationsOn, pass, routeTo } from './fakes.js';

const shop = routeTo('shop.example');
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Says whether it takes a request now. */
type Merchant = () => boolean;

function quota(count: number, windowMs: number): Merchant {
  let [window, used] = [0, 0];
  return () => {
    const present = Math.floor(Date.now() / windowMs);
    if (present !== window) [window, used] = [present, 0];
    return ++used <= count;
  };
}

function tokenBucket(perSecond: number, burst: number): Merchant {
  let [tokens, at] = [burst, Date.now()];
  return () => {
    [tokens, at] = [Math.min(burst, tokens + ((Date.now() - at) * perSecond) / 1000), Date.now()];
    return tokens >= 1 && tokens-- > 0;
  };
}

/** Works off a backlog from some instances at once, with each refused request going to its end again. */
async function deliver(
  count: number,
  takes: Merchant,
  { instances = 2, retryAfterMs = undefined as number | undefined } = {},
) {
  const store = new ModelStore();
  const startedAt = Date.now();
  let [left, delivered, refusals] = [count, 0, 0];
  for (const destinations of Array.from({ length: instances }, () => destinationsOn(store))) {
    setInterval(() => void destinations.sync(), 1000);
    const work = async () => {
      while (left > 0) {
        left--;
        const permit = await destinations.admit(shop, { weight: 1, waits: { waiting: 0 }, isParked: true });
        const isSent = (await permit?.ready()) ?? false;
        if (isSent) permit!.sending();
        const isTaken = isSent && takes();
        await sleep(20);
        permit?.release(isSent ? (isTaken ? ACKNOWLEDGED : refused(429, retryAfterMs)) : undefined, 15_000);
        if (isTaken) delivered++;
        else left++;
        if (isSent && !isTaken) refusals++;
      }
    };
    for (let workers = 0; workers < 100; workers++) void work();
  }
  while (delivered < count) await pass(500);
  return { seconds: (Date.now() - startedAt) / 1000, refusals };
}

beforeEach(() => void vi.useFakeTimers({ now: 1_800_000_000_300 }));
afterEach(() => vi.useRealTimers());

describe('a merchant that says 429', () => {
  it.each([
    ['100 in each second', () => quota(100, 1000), {}],
    ['100 in each second, from one instance', () => quota(100, 1000), { instances: 1 }],
    ['100 in each second, from four instances', () => quota(100, 1000), { instances: 4 }],
    ['100 in each second, and asks for a second of rest', () => quota(100, 1000), { retryAfterMs: 1000 }],
    ['100 in each second, and asks for three', () => quota(100, 1000), { retryAfterMs: 3000 }],
    ['100 a second from a bucket of 100', () => tokenBucket(100, 100), {}],
    ['100 a second from a bucket of 10', () => tokenBucket(100, 10), { retryAfterMs: 1000 }],
    ['1,000 in each ten seconds', () => quota(1000, 10_000), {}],
  ])('and takes %s gets 3,000 in twice the ideal time, and refuses few', async (_, merchant, options) => {
    const { seconds, refusals } = await deliver(3000, merchant(), options);
    expect(seconds).toBeLessThanOrEqual(60);
    expect(refusals).toBeLessThanOrEqual(750);
  });

  it('and takes one in five seconds refuses fewer than it takes', async () => {
    const { seconds, refusals } = await deliver(200, tokenBucket(0.2, 1), { instances: 1 });
    expect(seconds).toBeLessThanOrEqual(2000);
    expect(refusals).toBeLessThan(200);
  });

  it('for a moment is soon sent to at full speed again', async () => {
    const until = Date.now() + 2000;
    expect((await deliver(5000, () => Date.now() > until)).seconds).toBeLessThan(30);
  });

  it('with Retry-After gets nothing for that long, or for a minute at most', async () => {
    const destinations = destinationsOn();
    for (const [retryAfterMs, heldMs] of [
      [20_000, 20_000],
      [3_600_000, 60_000],
    ]) {
      const permit = (await destinations.admit(shop, { weight: 1, waits: { waiting: 0 }, isParked: false }))!;
      permit.sending();
      permit.release(refused(429, retryAfterMs));
      expect(destinations.nextRequestAt(shop.destination)).toBe(Date.now() + heldMs);
      await pass(heldMs);
    }
  });
});
