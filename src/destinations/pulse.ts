import type { Standing } from './permit.js';

const PROMPT_MS = 2000;
const SILENT_MS = 1000;
const LULL_MS = 200;
const JUST_MS = 5000;
const SMOOTHING = 0.2;
/** A claim that took longer met an outage, which says nothing of the pace to come. */
const LONGEST_CLAIM_MS = 100;

const smoothed = (average: number | undefined, value: number): number =>
  average === undefined ? value : average + SMOOTHING * (value - average);

/** How a destination has been answering. */
export class Pulse {
  /** Absent until it has replied. */
  latencyMs: number | undefined;
  /** How long a request keeps its room: the claim and the exchange. */
  turnMs: number | undefined;
  private out = 0;
  private hasFailed = false;
  private repliedAt = -Infinity;
  /** Since when requests have been out with no reply to any. */
  private quietSince: number | undefined;

  sent(now: number): void {
    this.out++;
    this.quietSince ??= now;
  }

  replied(durationMs: number, claimMs: number, now: number): void {
    this.repliedAt = now;
    this.quietSince = --this.out > 0 ? now : undefined;
    this.latencyMs = smoothed(this.latencyMs, durationMs);
    this.turnMs = smoothed(this.turnMs, Math.max(1, durationMs + Math.min(claimMs, LONGEST_CLAIM_MS)));
  }

  failed(): void {
    this.hasFailed = true;
    if (--this.out === 0) this.quietSince = undefined;
  }

  hasJustReplied(now: number): boolean {
    return now - this.repliedAt < JUST_MS;
  }

  /** It has owed a reply for much longer than it usually takes. */
  isSilent(now: number): boolean {
    return this.quietFor(SILENT_MS, now);
  }

  /** It is known to answer within 2 s. */
  isPrompt(now: number): boolean {
    return this.latencyMs !== undefined && this.latencyMs < PROMPT_MS && !this.isSilent(now);
  }

  standing(now: number): Standing {
    if (this.isPrompt(now)) return 'prompt';
    return this.latencyMs !== undefined || this.hasFailed || this.isSilent(now) ? 'slow' : 'untried';
  }

  /** It is prompt, and shows not even the first sign of having stopped. */
  isFlowing(now: number): boolean {
    return this.isPrompt(now) && !this.quietFor(LULL_MS, now);
  }

  private quietFor(ms: number, now: number): boolean {
    return this.quietSince !== undefined && now - this.quietSince > Math.max(ms, 2 * (this.latencyMs ?? 0));
  }
}
