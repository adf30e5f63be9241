import type { Clock, Rates } from '../../domain/ports.js';
import { sleep } from '../../runtime/clock.js';

/** A slot that is used later than this would crowd the ones after it. */
export const SLOT_LAPSES_MS = 200;
/** Slots are given out a second ahead, so asking this often loses none. */
const ASK_EVERY_MS = 200;
/** A request that waited this long for its slot was held back by the rate. */
const HELD_BACK_MS = 100;

export interface Rate {
  key: string;
  ratePerSecond: number;
}

export interface Slot {
  at: number;
  wasHeldBack: boolean;
}

interface Waiter {
  ratePerSecond: number;
  deadline: number;
  resolve: (slot: Slot | undefined) => void;
}

/** Hands out the slots of rates that all instances share, first come first served, with one call for many waiters. */
export class RateLimiter {
  private readonly queues = new Map<string, Waiter[]>();

  constructor(
    private readonly clock: Clock,
    private readonly rates: Rates,
  ) {}

  /** A time that all of `rates` allow. Nothing if one of them has had no slot by `deadline`. */
  async acquire(rates: Rate[], deadline: number): Promise<Slot | undefined> {
    const all: Slot = { at: 0, wasHeldBack: false };
    for (const rate of rates) {
      const slot = await this.join(rate, deadline);
      if (!slot) return undefined;
      all.at = Math.max(all.at, slot.at);
      all.wasHeldBack ||= slot.wasHeldBack;
    }
    return all;
  }

  private join({ key, ratePerSecond }: Rate, deadline: number): Promise<Slot | undefined> {
    return new Promise((resolve) => {
      const waiter = { ratePerSecond, deadline, resolve };
      if (this.queues.get(key)?.push(waiter)) return;
      const queue = [waiter];
      this.queues.set(key, queue);
      // Only a store that has been closed fails. Whoever still waits is then turned away.
      this.serve(key, queue).catch(() => {
        this.queues.delete(key);
        for (const each of queue) each.resolve(undefined);
      });
    });
  }

  private async serve(key: string, queue: Waiter[]): Promise<void> {
    const { clock } = this;
    for (let wasFull = false; queue.length > 0;) {
      const count = queue.length;
      const slots = await this.take(key, queue.at(-1)!.ratePerSecond, count);
      const now = clock.now();
      const requested = queue.splice(0, count);
      for (const [index, inMs] of slots.entries()) {
        requested[index]!.resolve({ at: now + Math.ceil(inMs), wasHeldBack: wasFull || inMs > HELD_BACK_MS });
      }
      const left = requested.slice(slots.length);
      for (const waiter of left) if (waiter.deadline <= now) waiter.resolve(undefined);
      queue.unshift(...left.filter(({ deadline }) => deadline > now));
      wasFull = left.length > 0;
      if (wasFull) await sleep(clock, ASK_EVERY_MS);
    }
    this.queues.delete(key);
  }

  /**
   * If the store's answer was slow, its slots may be in the past, so it asks once more. Asking further would not help:
   * when every answer is equally slow, the requests stay evenly spaced.
   */
  private async take(key: string, ratePerSecond: number, count: number): Promise<number[]> {
    const askedAt = this.clock.now();
    const slots = await this.rates.take(key, ratePerSecond, count);
    return this.clock.now() - askedAt > SLOT_LAPSES_MS ? this.rates.take(key, ratePerSecond, count) : slots;
  }
}
