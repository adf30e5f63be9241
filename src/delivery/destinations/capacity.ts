import type { Limit, Route } from '../../domain/destination/route.js';
import { Bulkhead } from './bulkhead.js';

const MAX_IN_FLIGHT = 8192;
const BYTES_OF_ONE_WEIGHT = 16 * 1024;

/** A request counts once more for each 16 KiB of its body, so that a limit on requests also bounds their memory. */
export function weightOf(bodyBytes: number): number {
  return 1 + Math.floor(bodyBytes / BYTES_OF_ONE_WEIGHT);
}

/** The bulkheads of one instance: its own, and those of the tenants and endpoints that have a `concurrency`. */
export class Capacity {
  readonly total: Bulkhead;
  /** For destinations that are not known to answer promptly. It is less than the whole, so the others always have room. */
  readonly slow: Bulkhead;
  private readonly forPrompt: Bulkhead[];
  private readonly forSlow: Bulkhead[];
  private readonly configured = new Map<string, Bulkhead>();

  constructor(socketLimit: number) {
    const size = Math.min(MAX_IN_FLIGHT, socketLimit);
    this.total = new Bulkhead(size, true);
    this.slow = new Bulkhead(size / 4, true, (size * 3) / 4);
    this.forPrompt = [this.total];
    this.forSlow = [this.slow, this.total];
  }

  /** The bulkheads that a request on this route must fit, the narrowest first. */
  bulkheadsFor({ limits }: Pick<Route, 'limits'>, isPrompt: boolean): readonly Bulkhead[] {
    const general = isPrompt ? this.forPrompt : this.forSlow;
    return limits.length === 0 ? general : [...limits.flatMap((limit) => this.of(limit)), ...general];
  }

  forgetIdle(): void {
    for (const [key, { used }] of this.configured) if (used === 0) this.configured.delete(key);
  }

  private of({ key, concurrency }: Limit): Bulkhead[] {
    if (concurrency === undefined) return [];
    const bulkhead = this.configured.get(key) ?? new Bulkhead(concurrency, false);
    this.configured.set(key, bulkhead);
    bulkhead.size = concurrency;
    return [bulkhead];
  }
}
