import type { AttemptResult } from '../callback/attempt.js';
import type { HoldTerms } from '../callback/lifecycle.js';
import type { Clock } from '../callback/ports.js';
import type { Deferral } from './pace.js';
import type { Share } from './share.js';

/** The destination is not answering, so there is no telling when it will have room. */
export interface Hold extends HoldTerms {
  kind: 'held';
}

export type Admission = Permit | Deferral | Hold;

/** What is known of a destination: that it answers promptly, nothing yet, or that it answers slowly or not at all. */
export type Standing = 'prompt' | 'untried' | 'slow';

/** How a request that was sent went. */
export interface SentRequest {
  result: AttemptResult;
  claimMs: number;
  sentAt: number;
  timeoutMs: number;
}

/** Where the caller counts its callbacks that wait on a receiver, for room or for a reply, and not on this instance. */
export interface Waits {
  waiting: number;
}

/** Who asks for room. */
export interface Applicant {
  weight: number;
  waits: Waits;
}

/** Who gave a permit, and hears what becomes of it. */
export interface Issuer {
  sent(): void;
  released(permit: Permit, request: SentRequest | undefined): void;
}

/** Room for one request, from before its claim until its reply. */
export class Permit {
  readonly kind = 'admitted';
  /** Under a configured rate: waits for the request's slot, and says whether it got one. */
  awaitSlot: (() => Promise<boolean>) | undefined;
  sentAt: number | undefined;
  private readonly admittedAt: number;
  private claimMs = 0;
  private released = false;

  constructor(
    private readonly issuer: Issuer,
    private readonly clock: Clock,
    readonly shares: readonly Share[],
    readonly applicant: Applicant,
    readonly standing: Standing,
  ) {
    this.admittedAt = clock.now();
  }

  /** Call it once the claim is saved. False if the request may not go after all. */
  ready(): boolean | Promise<boolean> {
    this.claimMs = this.clock.now() - this.admittedAt;
    return this.awaitSlot?.() ?? true;
  }

  sending(): void {
    this.sentAt = this.clock.now();
    this.applicant.waits.waiting++;
    this.issuer.sent();
  }

  /** Without a result, nothing is learnt of the destination. Calling it again does nothing. */
  release(result?: AttemptResult, timeoutMs = 0): void {
    if (this.released) return;
    this.released = true;
    const { claimMs, sentAt } = this;
    if (sentAt !== undefined) this.applicant.waits.waiting--;
    this.issuer.released(this, result && sentAt !== undefined ? { result, claimMs, sentAt, timeoutMs } : undefined);
  }
}
