import type { AttemptResult } from '../../domain/callback/attempt.js';
import type { Clock } from '../../domain/ports.js';
import type { Bulkhead } from './bulkhead.js';
import type { Speed } from './responsiveness.js';

/** Counts the caller's callbacks that are waiting on a receiver, for a permit or for a reply. */
export interface WaitCounter {
  waiting: number;
}

/** A callback that asks for a permit. */
export interface PermitRequest {
  weight: number;
  waits: WaitCounter;
  /** It is parked already, so it may wait longer: refusing it would only mean loading it again. */
  isParked: boolean;
}

/** The destination that gave a permit, which is told what becomes of it. */
export interface PermitIssuer {
  sent(): void;
  released(permit: Permit, result: AttemptResult | undefined, timeoutMs: number): void;
  /** Whether the destination has asked, since the permit was given, that nothing be sent for now. */
  isOnHold(): boolean;
}

/** The right to send one request. It is held from before the claim until the reply. */
export class Permit {
  /** Set under a rate limit: waits for the request's time slot, and says whether it got one. */
  awaitSlot: (() => Promise<boolean>) | undefined;
  /** A rate limit delayed it. */
  wasPaced = false;
  sentAt: number | undefined;
  claimMs = 0;
  private readonly admittedAt: number;
  private isReleased = false;

  constructor(
    private readonly issuer: PermitIssuer,
    private readonly clock: Clock,
    readonly bulkheads: readonly Bulkhead[],
    readonly permitRequest: PermitRequest,
    readonly speed: Speed,
  ) {
    this.admittedAt = clock.now();
  }

  /** Call it once the claim is saved. False if the request may not go after all. */
  ready(): boolean | Promise<boolean> {
    this.claimMs = this.clock.now() - this.admittedAt;
    return this.awaitSlot?.().then((hasSlot) => hasSlot && !this.issuer.isOnHold()) ?? !this.issuer.isOnHold();
  }

  sending(): void {
    this.sentAt = this.clock.now();
    this.permitRequest.waits.waiting++;
    this.issuer.sent();
  }

  /** Without a result, nothing is learnt of the destination. Calling it again does nothing. */
  release(result?: AttemptResult, timeoutMs = 0): void {
    if (this.isReleased) return;
    this.isReleased = true;
    if (this.sentAt !== undefined) this.permitRequest.waits.waiting--;
    this.issuer.released(this, result, timeoutMs);
  }
}
