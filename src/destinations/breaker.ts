import type { AttemptResult } from '../callback/attempt.js';

const OPENS_AFTER = 10;
const PROBE_EVERY_MS = 1000;

/** Opens on a run of attempts that found nobody there. While it is open, one attempt runs at a time. */
export class Breaker {
  private run = 0;
  private nextProbeAt = 0;

  get open(): boolean {
    return this.run >= OPENS_AFTER;
  }

  allows(inFlight: number, now: number): boolean {
    return !this.open || (inFlight === 0 && now >= this.nextProbeAt);
  }

  sent(now: number): void {
    if (this.open) this.nextProbeAt = now + PROBE_EVERY_MS;
  }

  record(result: AttemptResult): void {
    if (result.kind === 'interrupted') return;
    if (result.kind === 'unreachable') {
      // Neither of these got as far as the receiver.
      if (result.error !== 'blocked_address' && result.error !== 'auth_failure') this.run++;
    } else {
      const { statusCode } = result.reply;
      this.run = result.kind === 'refused' && statusCode >= 502 && statusCode <= 504 ? this.run + 1 : 0;
    }
  }
}
