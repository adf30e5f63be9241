import { LRUCache } from 'lru-cache';

/** A token bucket for each tenant, in memory. */
export class CallRates {
  /** When each tenant's bucket will be full again. A tenant that is dropped from here merely starts with a full one. */
  private readonly fullAt = new LRUCache<string, number>({ max: 100_000 });
  private readonly costMs: number;

  constructor(
    perSecond: number,
    private readonly burst: number,
  ) {
    this.costMs = 1000 / perSecond;
  }

  /** Counts a call, or returns false if the tenant has none left. A refused call costs nothing. */
  take(tenant: string, now: number): boolean {
    const fullAt = Math.max(this.fullAt.get(tenant) ?? 0, now) + this.costMs;
    if (fullAt - now > this.burst * this.costMs) return false;
    this.fullAt.set(tenant, fullAt);
    return true;
  }
}
