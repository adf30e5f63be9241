const PROMPT_MS = 2000;
/** A destination that has owed a reply for `SILENT_MS` counts as silent. `STALLING_MS` is the early warning of that. */
const SILENT_MS = 1000;
const STALLING_MS = 200;
const SMOOTHING = 0.2;
/** A claim that took longer than this was slowed by our own store, which says nothing about the destination. */
const LONGEST_CLAIM_MS = 100;

/** What is known of a destination: that it answers within 2 s, nothing yet, or that it answers slowly or not at all. */
export type Speed = 'prompt' | 'untried' | 'slow';

const smoothed = (average: number | undefined, value: number): number =>
  average === undefined ? value : average + SMOOTHING * (value - average);

/** How quickly a destination has been answering this instance. */
export class Responsiveness {
  /** Absent until it has replied. */
  latencyMs: number | undefined;
  /** How long a request keeps its permit: the claim and the exchange. */
  permitMs: number | undefined;
  private awaited = 0;
  private hasFailed = false;
  /** Since when requests have been out with no reply to any. */
  private quietSince: number | undefined;
  /** How many requests it served in the second that `second` numbers, and in the one before. */
  private served = { second: 0, count: 0, before: 0 };

  sent(now: number): void {
    this.awaited++;
    this.quietSince ??= now;
  }

  replied(durationMs: number, claimMs: number, now: number): void {
    this.quietSince = --this.awaited > 0 ? now : undefined;
    this.latencyMs = smoothed(this.latencyMs, durationMs);
    this.permitMs = smoothed(this.permitMs, Math.max(1, durationMs + Math.min(claimMs, LONGEST_CLAIM_MS)));
  }

  failed(): void {
    this.hasFailed = true;
    if (--this.awaited === 0) this.quietSince = undefined;
  }

  /** Adds `count`, and returns about how many it has served in the last second. */
  countServed(count: number, now: number): number {
    const second = Math.floor(now / 1000);
    if (second !== this.served.second) {
      this.served = { second, count: 0, before: second === this.served.second + 1 ? this.served.count : 0 };
    }
    this.served.count += count;
    return this.served.count + this.served.before * (1 - (now % 1000) / 1000);
  }

  /** It has owed a reply for much longer than it usually takes. */
  isSilent(now: number): boolean {
    return this.isQuietFor(SILENT_MS, now);
  }

  isPrompt(now: number): boolean {
    return this.latencyMs !== undefined && this.latencyMs < PROMPT_MS && !this.isSilent(now);
  }

  /** It is prompt, and has not even reached the early warning of silence. */
  isFlowing(now: number): boolean {
    return this.isPrompt(now) && !this.isQuietFor(STALLING_MS, now);
  }

  speed(now: number): Speed {
    if (this.isPrompt(now)) return 'prompt';
    return this.latencyMs !== undefined || this.hasFailed || this.isSilent(now) ? 'slow' : 'untried';
  }

  private isQuietFor(ms: number, now: number): boolean {
    return this.quietSince !== undefined && now - this.quietSince > Math.max(ms, 2 * (this.latencyMs ?? 0));
  }
}
