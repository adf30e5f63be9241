import type { AttemptResult } from '../../domain/callback/attempt.js';
import { signalOf } from '../../domain/destination/health.js';
import type { DestinationReport } from '../../domain/destination/report.js';
import type { Clock } from '../../domain/ports.js';
import type { Route } from '../../domain/destination/route.js';
import { AdaptiveLimit } from './adaptive-limit.js';
import type { Bulkhead } from './bulkhead.js';
import type { Capacity } from './capacity.js';
import { CircuitBreaker } from './circuit-breaker.js';
import { type PermitRequest, type PermitIssuer, Permit } from './permit.js';
import type { Rate } from './rate-limiter.js';
import { RecentCounts } from './recent-counts.js';
import { Responsiveness } from './responsiveness.js';
import type { WaitTimer } from './wait-timer.js';

/** How long a callback waits in memory for room. After that it is parked, or stays parked. */
export const longestWaitMs = ({ isParked }: PermitRequest): number => (isParked ? 5000 : 1000);
/** How many may wait for a destination that is taking nothing, in case it is back in a moment. */
const MOST_WAITING_WHILE_STOPPED = 16;

/** What the destinations of an instance share. */
export interface Context {
  clock: Clock;
  capacity: Capacity;
  timer: WaitTimer;
  overloaded: () => boolean;
  /** Hears of each request and result, after which the destination's health must be exchanged with the store. */
  used: (destination: Destination) => void;
}

export type Identity = Pick<Route, 'destination' | 'tenant' | 'endpoint' | 'host' | 'limits'>;

interface Waiter {
  applicant: PermitRequest;
  /** By the timer's count. */
  deadline: number;
  /** It waits on the receiver, and not on this instance. */
  isOnReceiver: boolean;
  resolve: (permit: Permit | undefined) => void;
}

/** One receiver, as this instance sees it: which callbacks may go now, which wait a moment, and which must be parked. */
export class Destination implements PermitIssuer {
  readonly breaker = new CircuitBreaker();
  readonly counts = new RecentCounts();
  usedAt = 0;
  private limit = new AdaptiveLimit();
  private readonly responsiveness = new Responsiveness();
  private queue: Waiter[] = [];
  private inFlight = 0;
  private admittedAt = 0;
  /** The bulkhead that the last one to try did not fit; none if it was the destination's own limit or breaker. */
  private blockedBy: Bulkhead | undefined;
  /** It has let a callback wait in vain, and has not replied since. */
  private isStalled = false;

  constructor(
    public route: Identity,
    private readonly context: Context,
  ) {}

  get isIdle(): boolean {
    return this.inFlight === 0 && this.queue.length === 0;
  }

  /** The earliest time at which its breaker, or a `Retry-After`, lets another request go. */
  get nextRequestAt(): number {
    return this.breaker.nextRequestAt(this.inFlight > 0 ? this.admittedAt : undefined);
  }

  /** The configured rates, and the pace that has been learned from its refusals. */
  rates(): Rate[] | undefined {
    const { limits, destination } = this.route;
    const throttle = this.breaker.isOpen ? undefined : this.breaker.health.throttle;
    if (limits.length === 0 && !throttle) return undefined;
    const rates = limits.flatMap(({ key, ratePerSecond }) => (ratePerSecond ? { key, ratePerSecond } : []));
    if (throttle) rates.push({ key: `pace ${destination}`, ratePerSecond: throttle.perSecond });
    return rates.length > 0 ? rates : undefined;
  }

  /** Nothing if there is no room, now or after a short wait. */
  enter(route: Route, applicant: PermitRequest): Permit | undefined | Promise<Permit | undefined> {
    const { clock, timer } = this.context;
    const now = clock.now();
    this.route = route;
    this.markUsed(now);
    const permit = this.queue.length === 0 ? this.tryEnter(applicant) : undefined;
    if (permit || (!applicant.isParked && this.isQueueFull(now))) return permit;

    const isOnReceiver = this.isRestricted || !this.responsiveness.isFlowing(now);
    if (isOnReceiver) applicant.waits.waiting++;
    timer.watch(this);
    const deadline = timer.elapsedMs + longestWaitMs(applicant);
    return new Promise((resolve) => this.queue.push({ applicant, deadline, isOnReceiver, resolve }));
  }

  review(): boolean {
    const { clock, timer } = this.context;
    const now = clock.now();
    while (this.admitOne());
    const isOverdue = ({ deadline }: Waiter): boolean => deadline <= timer.elapsedMs;
    if (this.queue.some(isOverdue)) {
      if (this.responsiveness.isSilent(now)) this.isStalled = true;
      if (!this.waitsOnInstance(now)) this.turnAway(isOverdue);
    }
    return this.queue.length > 0;
  }

  turnAway(isChosen: (waiter: Waiter) => boolean = () => true): void {
    for (const waiter of this.queue) if (isChosen(waiter)) this.answer(waiter, undefined);
    this.queue = this.queue.filter((waiter) => !isChosen(waiter));
    if (this.queue.length === 0) this.blockedBy?.cancel(this.admitOne);
  }

  isOnHold(): boolean {
    const { throttle } = this.breaker.health;
    return throttle !== undefined && throttle.holdUntil > this.context.clock.now();
  }

  sent(): void {
    const now = this.context.clock.now();
    this.responsiveness.sent(now);
    this.breaker.sent(now);
  }

  released(permit: Permit, result: AttemptResult | undefined, timeoutMs: number): void {
    const { bulkheads, applicant, sentAt } = permit;
    if (sentAt !== undefined) {
      if (result) this.learn(permit, sentAt, result, timeoutMs);
      else this.responsiveness.failed();
    }
    this.inFlight--;
    for (const bulkhead of bulkheads) bulkhead.give(applicant.weight);
    // Those that were blocked go first, or this destination would keep a bulkhead's room to itself.
    for (const bulkhead of bulkheads) bulkhead.wake();
    while (this.admitOne());
  }

  report(): DestinationReport {
    const { destination, tenant, endpoint, host } = this.route;
    const { latencyMs } = this.responsiveness;
    return {
      destination,
      tenant,
      endpoint,
      host,
      inFlight: this.inFlight,
      limit: this.breaker.isOpen ? 1 : this.limit.size,
      latencyMs: latencyMs && Math.round(latencyMs),
      ...this.counts.read(),
    };
  }

  private learn({ claimMs, wasPaced }: Permit, sentAt: number, result: AttemptResult, timeoutMs: number): void {
    const { breaker, counts, responsiveness } = this;
    const now = this.context.clock.now();
    this.markUsed(now);
    const isServed = result.kind !== 'interrupted' && signalOf(result) === 'served';
    const servedLastSecond = responsiveness.countServed(Number(isServed), now);
    breaker.record(result, { sentAt, now, servedLastSecond, wasPaced });
    if (result.kind !== 'interrupted') counts.present.attempts++;
    if ('error' in result) counts.present.failures++;

    if ('reply' in result) {
      responsiveness.replied(now - sentAt, claimMs, now);
      this.isStalled = false;
    } else responsiveness.failed();

    // A receiver that comes back must not be met with all that it could take before.
    if (breaker.isOpen) this.limit = new AdaptiveLimit();
    else if (isServed) this.limit.served(this.inFlight, now - sentAt, timeoutMs);
    else if (result.kind === 'unreachable' && result.error.endsWith('timeout')) this.limit.timedOut(sentAt, now);
  }

  private markUsed(now: number): void {
    this.usedAt = now;
    this.context.used(this);
  }

  private tryEnter(applicant: PermitRequest): Permit | undefined {
    const { weight } = applicant;
    const { capacity, clock } = this.context;
    const now = clock.now();
    this.blockedBy = undefined;
    if (this.inFlight >= this.limit.size || this.nextRequestAt > now) return undefined;

    const speed = this.breaker.isOpen || this.isStalled ? 'slow' : this.responsiveness.speed(now);
    const bulkheads = capacity.bulkheadsFor(this.route, speed === 'prompt');
    this.blockedBy = bulkheads.find((bulkhead) => !bulkhead.fits(weight, this.inFlight === 0));
    this.blockedBy?.notify(this.admitOne);
    if (this.blockedBy) return undefined;
    for (const bulkhead of bulkheads) bulkhead.take(weight);
    this.inFlight++;
    this.admittedAt = now;
    return new Permit(this, clock, bulkheads, applicant, speed);
  }

  private readonly admitOne = (): boolean => {
    const permit = this.queue[0] && this.tryEnter(this.queue[0].applicant);
    if (permit) this.answer(this.queue.shift()!, permit);
    return permit !== undefined;
  };

  private answer(waiter: Waiter, permit: Permit | undefined): void {
    if (waiter.isOnReceiver) waiter.applicant.waits.waiting--;
    waiter.resolve(permit);
  }

  /** Something other than its own speed and ours decides how much it gets. */
  private get isRestricted(): boolean {
    const { breaker, route } = this;
    return route.limits.length > 0 || breaker.isOpen || breaker.health.throttle !== undefined;
  }

  /** Whether the queue is as long as the destination can take in a second. */
  private isQueueFull(now: number): boolean {
    const { length } = this.queue;
    if (this.breaker.isOpen || this.isStalled) return length >= MOST_WAITING_WHILE_STOPPED;

    const perPermit = 1000 / (this.responsiveness.permitMs ?? 0);
    const restricted = Math.min(
      this.breaker.health.throttle?.perSecond ?? Infinity,
      ...this.route.limits.flatMap((it) => [it.ratePerSecond ?? Infinity, (it.concurrency ?? Infinity) * perPermit]),
    );
    if (length >= restricted) return true;
    const permits =
      this.blockedBy === this.context.capacity.slow ? Math.max(1, this.inFlight) : this.limit.expected(now);
    // If this instance is what holds a prompt destination up, parking would only add to its work.
    return length >= permits * perPermit && !(this.responsiveness.isPrompt(now) && this.context.overloaded());
  }

  /** Whether the queue is held up by this instance and not by the receiver. Reading then slows down, and nothing is parked. */
  private waitsOnInstance(now: number): boolean {
    const { responsiveness } = this;
    if (this.breaker.isOpen || this.isStalled) return false;
    if (this.blockedBy) return this.blockedBy === this.context.capacity.whole && responsiveness.isPrompt(now);
    const isUntried = responsiveness.latencyMs === undefined;
    return !this.isRestricted && this.limit.isGrowing(now) && (isUntried || responsiveness.isPrompt(now));
  }
}
