import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import type { AttemptResult } from '../../../src/domain/callback/attempt.js';
import type { Accepted, Callback, State } from '../../../src/domain/callback/callback.js';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import type { Request } from '../../../src/domain/callback/request.js';
import { Engine } from '../../../src/delivery/engine.js';
import type { Ports } from '../../../src/delivery/ports.js';
import { fakeClock, pass } from './destinations/fakes.js';
import { ACKNOWLEDGED } from '../domain/drafts.js';

const TIMEOUT: AttemptResult = { kind: 'unreachable', error: 'timeout', detail: '' };
/** 32, and one more since the first new receiver has turned out to be prompt. */
const UNPROVEN_AT_ONCE = 33;
const later = <T>(ms: number, value: T) => new Promise<T>((resolve) => setTimeout(resolve, ms, value));
const nothing = async () => {};

let engine: Engine;
let offset = 0;
let isStalled: boolean;
let isKafkaAway: boolean;
let saveMs: number;
let attemptsSaved: number;
/** The URLs of the saves that have reached the store since it stalled. */
let stalled: string[];

function stored<T>({ request }: Accepted, result: T) {
  if (!isStalled) return saveMs > 0 ? later(saveMs, result) : Promise.resolve(result);
  stalled.push(request.url!);
  return new Promise<T>(() => {});
}

function request(url: string, tenant = 'shop') {
  const source = { topic: 'requested', partition: 0, offset: offset++, timestamp: Date.now() };
  const input = { kind: 'request', request: { id: `pay-${offset}`, tenant, url } } as const;
  void engine.input(input, { ...source, key: null, value: null, headers: [] }, { isRevoked: false });
}

function requests(count: number, url: (index: number) => string) {
  for (let index = 0; index < count; index++) request(url(index));
}

beforeEach(async () => {
  vi.useFakeTimers({ now: 1_800_000_000_000 });
  [isStalled, stalled, isKafkaAway, saveMs, attemptsSaved] = [false, [], false, 0, 0];
  const answerOf = (url: string) =>
    url.includes('prompt') ? ACKNOWLEDGED : url.includes('slow') ? later(15_001, ACKNOWLEDGED) : later(15_000, TIMEOUT);
  engine = new Engine({
    clock: fakeClock,
    policies: PRESETS,
    directory: {
      policyOf: () => undefined,
      isTenantRemoved: () => false,
      route: ({ url, tenant }: Request) => ({ destination: url, tenant, url, host: url, limits: [] }),
    },
    store: {
      insert: (_: string, accepted: Accepted, state: State) => stored(accepted, { stateId: 'state', state }),
      save: ({ accepted }: Callback) => stored(accepted!, 'saved'),
      expose: nothing,
      clearCause: nothing,
    },
    sender: { send: async ({ route }: { route: { url: string } }) => answerOf(route.url) },
    publisher: { ticket: () => (isKafkaAway ? new Promise(() => {}) : nothing()), outcome: nothing },
    observer: {
      attempted: () => attemptsSaved++,
      ended: nothing,
      failed: (error: unknown) => expect.unreachable(String(error)),
    },
    health: { load: nothing },
    commandPartitions: { readingOf: () => engine },
    rejections: { lastOffset: async () => -1 },
    backlogs: { add: nothing },
    overloaded: () => false,
    socketLimit: Infinity,
  } as unknown as Ports);
  request('https://prompt.example/');
  await pass(0);
});
afterEach(() => vi.useRealTimers());

async function expectPromptToPass(ahead: number) {
  expect([stalled.length, engine.room('input') <= 0]).toEqual([ahead, false]);
  request('https://prompt.example/');
  await pass(0);
  expect(stalled.slice(ahead)).toEqual(['https://prompt.example/']);
}

it('lets a prompt receiver overtake the claims for 1,100 that have never answered', async () => {
  isStalled = true;
  requests(1100, (index) => `https://silent-${index}.example/`);
  await pass(0);
  await expectPromptToPass(UNPROVEN_AT_ONCE);
});

async function expectNewToPass(atOnce = UNPROVEN_AT_ONCE) {
  await pass(5);
  request('https://new.example/', 'newcomer');
  await pass(0);
  isStalled = true;
  await pass(5);
  expect(stalled).toHaveLength(atOnce);
  expect(stalled).toContain('https://new.example/');
}

it("lets a new receiver overtake the claims for another tenant's 1,100 new ones", async () => {
  saveMs = 10;
  requests(1100, (index) => `https://silent-${index}.example/`);
  await expectNewToPass();
});

it.each([
  ['hang', 1100, UNPROVEN_AT_ONCE],
  ['have timed out', 15_000, 32],
])('lets a new receiver overtake the claims for 200 tenants whose receivers %s', async (_, ms, atOnce) => {
  const oneEach = () => {
    for (let index = 0; index < 200; index++) request(`https://silent-${index}.example/`, `tenant-${index}`);
  };
  oneEach();
  await pass(ms);
  saveMs = 10;
  oneEach();
  await expectNewToPass(atOnce);
});

it('lets a prompt receiver overtake 1,100 callbacks that are parked at once', async () => {
  requests(1132, () => 'https://silent.example/');
  await pass(0);
  isStalled = true;
  await pass(1200);
  await expectPromptToPass(256);
});

it('stops reading for a backlog that is too long to overtake', async () => {
  requests(33, () => 'https://silent.example/');
  await pass(1200);
  isStalled = true;
  requests(10_000, () => 'https://silent.example/');
  await pass(0);
  expect([stalled.length, engine.room('input') <= 0]).toEqual([256, true]);
});

it('lets a prompt receiver overtake 1,100 time-outs, and saves a slow reply ahead of them', async () => {
  requests(1100, (index) => `https://silent-${index}.example/`);
  request('https://slow.example/');
  await pass(10_000);
  isStalled = true;
  await pass(5001);
  expect(stalled.slice(128)).toEqual(['https://slow.example/']);
  await expectPromptToPass(129);
});

it('saves every time-out while Kafka is away', async () => {
  [isKafkaAway, attemptsSaved] = [true, 0];
  requests(300, (index) => `https://silent-${index}.example/`);
  await pass(15_000);
  expect(attemptsSaved).toBe(300);
});
