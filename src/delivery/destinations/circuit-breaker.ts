import type { AttemptResult } from '../../domain/callback/attempt.js';
import {
  afterAttempt,
  afterOurFault,
  BREAKER_THRESHOLD,
  type DestinationHealth,
  LONGEST_PROBE_GAP_MS,
  nextProbeAt,
  type Observation,
  probeGapMs,
  signalOf,
  unavailableSince,
  UNKNOWN_HEALTH,
} from '../../domain/destination/health.js';

/**
 * Says when this instance may next send to a destination, by the health that all instances share. It also opens, for
 * this instance alone, on a run of faults on our side, such as a secret that no key opens or a proxy that is down.
 */
export class CircuitBreaker {
  health: DestinationHealth = UNKNOWN_HEALTH;
  /** Why the latest requests were not sent, if that was our fault and has happened more than once. */
  ownFault: string | undefined;
  private unansweredInARow = 0;
  /** When the latest request that got a reply was sent. */
  private answeredSentAt = 0;
  private interruptedInARow = 0;
  private interruptedSince: number | undefined;
  private sentAt = 0;

  /** While it is open, only probes are sent. */
  get isOpen(): boolean {
    return this.openSince !== undefined;
  }

  /** `busySince` is when the latest request still in flight was admitted, if there is one. */
  nextRequestAt(busySince: number | undefined): number {
    const shared = nextProbeAt(this.health);
    const since = this.openSince;
    if (since === undefined) return shared;
    // A probe that hangs must not keep the next from noticing that the destination is back.
    if (busySince !== undefined) return Math.max(shared, Math.max(busySince, this.sentAt) + LONGEST_PROBE_GAP_MS);
    return Math.max(shared, this.sentAt + probeGapMs(this.sentAt - since));
  }

  sent(now: number): void {
    this.sentAt = now;
  }

  record(result: AttemptResult, attempt: Omit<Observation, 'result' | 'unansweredInARow'>): void {
    const { sentAt, now, servedLastSecond, wasPaced, isEndpoint } = attempt;
    if (result.kind === 'interrupted') {
      if (++this.interruptedInARow > 1) this.ownFault = result.detail;
      if (this.interruptedInARow < BREAKER_THRESHOLD) return;
      this.interruptedSince ??= now;
      this.health = afterOurFault(this.health, now);
      return;
    }
    this.interruptedInARow = 0;
    this.interruptedSince = this.ownFault = undefined;

    const signal = signalOf(result);
    if (signal === 'unanswered') {
      // A time-out does not count if a request that was sent later has been answered.
      if (sentAt >= this.answeredSentAt) this.unansweredInARow++;
    } else if (signal !== 'unsent') {
      this.unansweredInARow = 0;
      this.answeredSentAt = Math.max(this.answeredSentAt, sentAt);
    }
    const { unansweredInARow } = this;
    const observation = { result, sentAt, now, unansweredInARow, servedLastSecond, wasPaced, isEndpoint };
    this.health = afterAttempt(this.health, observation);
  }

  private get openSince(): number | undefined {
    return unavailableSince(this.health) ?? this.interruptedSince;
  }
}
