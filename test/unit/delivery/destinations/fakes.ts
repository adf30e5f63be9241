import { vi } from 'vitest';
import type { Clock } from '../../../../src/domain/ports.js';
import type { Limit, Route } from '../../../../src/domain/destination/route.js';
import { Destinations } from '../../../../src/delivery/destinations/destinations.js';
import { ModelStore } from '../../../simulation/model/store.js';

/** It goes by Vitest's fake timers. */
export const fakeClock: Clock = {
  now: () => Date.now(),
  random: () => 0,
  after(ms, task) {
    const timer = setTimeout(task, ms);
    return () => clearTimeout(timer);
  },
};

export const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);

export const routeTo = (host: string, limits: Limit[] = []): Route => ({
  destination: host,
  tenant: 'shop',
  url: `https://${host}/`,
  host,
  paused: false,
  limits,
});

/** One instance's destinations. Instances that are given the same store share rates and health. */
export function destinationsOn(store = new ModelStore(), socketLimit = Infinity) {
  return new Destinations({
    clock: fakeClock,
    rates: { take: async (key, ratePerSecond, count) => store.takeSlots(key, ratePerSecond, count, Date.now()) },
    health: { load: async (name) => store.health.get(name), save: async (stored) => store.saveHealth(stored) },
    overloaded: () => false,
    socketLimit,
  });
}
