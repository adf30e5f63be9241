import type { AttemptResult } from '../../domain/callback/attempt.js';
import type { Clock } from '../../domain/ports.js';
import type { Bulkhead } from './bulkhead.js';
import type { Speed } from './responsiveness.js';

/** Where the caller counts its callbacks that wait on a receiver, for room or for a reply, and not on this instance. */
export interface WaitCounter {
  waiting: number;
}

/** A callback that asks for room. */
export interface PermitRequest {
  weight: number;
  waits: WaitCounter;
  /** It is parked already, so turning it away would only mean loading it again. */
  isParked: boolean;
}

/** Who gave a permit, and hears what becomes of it. */
export interface PermitIssuer {
  sent(): void;
  released(permit: Permit, result: AttemptResult | undefined, timeoutMs: number): void;
  /** Whether the destination has asked, since the permit was given, that nothing be sent for now. */
  isOnHold(): boolean;
}

/** Room for one request, from before its claim until its reply. */
export class Permit {
  /** Under a rate: waits for the request's slot, and says whether it got one. */
  awaitSlot: (() => Promise<boolean>) | undefined;
  /** A rate held it back. */
  wasPaced = false;
  sentAt: number | undefined;
  claimMs = 0;
  private readonly admittedAt: number;
  private isReleased = false;

  constructor(
    private readonly issuer: PermitIssuer,
    private readonly clock: Clock,
    readonly bulkheads: readonly Bulkhead[],
    readonly applicant: PermitRequest,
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
    this.applicant.waits.waiting++;
    this.issuer.sent();
  }

  /** Without a result, nothing is learnt of the destination. Calling it again does nothing. */
  release(result?: AttemptResult, timeoutMs = 0): void {
    if (this.isReleased) return;
    this.isReleased = true;
    if (this.sentAt !== undefined) this.applicant.waits.waiting--;
    this.issuer.released(this, result, timeoutMs);
  }
}
