/** `over share`: the tenant has so much in it that its records should be left in Kafka for now. */
export type Fit = 'fits' | 'over share' | 'full';

/** A tenant with less than this share of the buffer is never skipped: it is not worth reading the partition twice. */
const MIN_SHARE_TO_SKIP = 1 / 512;
/** A backfill can fetch more at any moment, so it buffers only enough to keep the engine busy. */
const BACKFILL_SHARE = 1 / 64;

/**
 * Shares a bounded buffer among tenants. Each may use as much as is still free, so one alone gets half, and there is
 * always some left for a newcomer.
 */
export class FairShare {
  private used = 0;
  private readonly byTenant = new Map<string, number>();

  constructor(private readonly capacity: number) {}

  of(tenant: string): number {
    return this.byTenant.get(tenant) ?? 0;
  }

  /** A negative `weight` gives room back. */
  add(tenant: string, weight: number): void {
    const own = this.of(tenant) + weight;
    this.used += weight;
    if (own > 0) this.byTenant.set(tenant, own);
    else this.byTenant.delete(tenant);
  }

  fit(tenant: string, isBackfill = false): Fit {
    const own = this.of(tenant);
    const free = this.capacity - this.used;
    if (own < (isBackfill ? Math.min(free, this.capacity * BACKFILL_SHARE) : free)) return 'fits';
    return own > 0 && own >= this.capacity * MIN_SHARE_TO_SKIP ? 'over share' : 'full';
  }
}
