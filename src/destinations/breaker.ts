import type { AttemptResult } from '../callback/attempt.js';

const OPENS_AFTER = 10;
const PROBE_EVERY_MS = 1000;

/** Opens on a run of attempts that found nobody there. While it is open, one attempt runs at a time. */
export class Breaker {
  private run = 0;
  private nextProbeAt = 0;
  private answeredSentAt = 0;

  get open(): boolean {
    return this.run >= OPENS_AFTER;
  }

  allows(inFlight: number, now: number): boolean {
    return !this.open || (inFlight === 0 && now >= this.nextProbeAt);
  }

  sent(now: number): void {
    if (this.open) this.nextProbeAt = now + PROBE_EVERY_MS;
  }

  record(result: AttemptResult, sentAt: number): void {
    if (result.kind === 'interrupted') return;
    if (foundNobody(result)) {
      // A time-out is old news if a request that left later has been answered.
      if (sentAt >= this.answeredSentAt) this.run++;
    } else if (result.kind !== 'unreachable') {
      this.run = 0;
      this.answeredSentAt = Math.max(this.answeredSentAt, sentAt);
    }
  }
}

function foundNobody(result: AttemptResult): boolean {
  if (result.kind === 'refused') return result.reply.statusCode >= 502 && result.reply.statusCode <= 504;
  // Neither of these got as far as the receiver.
  return result.kind === 'unreachable' && result.error !== 'blocked_address' && result.error !== 'auth_failure';
}
