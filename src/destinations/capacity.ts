import type { Limit, Route } from '../callback/route.js';
import { Pace } from './pace.js';
import { Share } from './share.js';

const IN_FLIGHT = 8192;
const BYTES_A_PLACE = 16 * 1024;

/** A tenant's or an endpoint's configured limits, as they stand on this instance. */
interface Configured extends Limit {
  share: Share;
  pace: Pace;
}

/** A body takes a place for each 16 KiB, so that the limit on requests also bounds their memory. */
export function weightOf(bodyBytes: number): number {
  return 1 + Math.floor(bodyBytes / BYTES_A_PLACE);
}

/** The room that destinations share: the instance's, and their tenants' and endpoints'. */
export class Capacity {
  readonly whole = new Share(IN_FLIGHT, true);
  /** For those that are not known to answer promptly. It never stretches to the whole, so the others always have room. */
  readonly slow = new Share(IN_FLIGHT / 4, true, (IN_FLIGHT * 3) / 4);
  private readonly forPrompt = [this.whole];
  private readonly forSlow = [this.slow, this.whole];
  private readonly configured = new Map<string, Configured>();

  /** The shares that a request on this route must fit, the narrowest first. */
  sharesFor({ limits }: Route, prompt: boolean): readonly Share[] {
    const general = prompt ? this.forPrompt : this.forSlow;
    if (limits.length === 0) return general;
    return [...limits.map((limit) => this.of(limit).share), ...general];
  }

  of(limit: Limit): Configured {
    const known = this.configured.get(limit.key);
    if (known && known.ratePerSecond === limit.ratePerSecond && known.concurrency === limit.concurrency) return known;
    // Times handed out at the old pace say nothing about the new one.
    const configured = { ...limit, share: known?.share ?? new Share(0, false), pace: new Pace() };
    configured.share.size = limit.concurrency ?? Infinity;
    this.configured.set(limit.key, configured);
    return configured;
  }

  forgetIdle(now: number): void {
    for (const [key, { share, pace }] of this.configured) {
      if (share.used === 0 && pace.isSpent(now)) this.configured.delete(key);
    }
  }
}
