import type { AttemptResult } from '../../domain/callback/attempt.js';
import { signalOf } from '../../domain/destination/health.js';
import type { DestinationReport } from '../../domain/destination/report.js';
import type { Clock } from '../../domain/ports.js';
import type { Route } from '../../domain/destination/route.js';
import { isEndpointItself } from '../../domain/tenant/registration.js';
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
const MAX_WAITING_WHILE_STOPPED = 16;

/** What the destinations of an instance share. */
export interface DestinationContext {
  clock: Clock;
  capacity: Capacity;
  timer: WaitTimer;
  overloaded: () => boolean;
  /** Called for each request and result, after which the destination's health must be exchanged with the store. */
  used: (destination: Destination) => void;
}

export type DestinationIdentity = Pick<Route, 'destination' | 'tenant' | 'endpoint' | 'host' | 'limits'>;

interface Waiter {
  permitRequest: PermitRequest;
  /** Compared with `WaitTimer.elapsedMs`. */
  deadline: number;
  /** True if the receiver is the reason for the wait, false if this instance is. */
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
  /** The bulkhead that refused the latest request. Absent if the destination's own limit or breaker refused it. */
  private blockedBy: Bulkhead | undefined;
  /** A callback's wait has run out while the receiver was silent, and it has not replied since. */
  private isStalled = false;
  private readonly isEndpoint: boolean;

  constructor(
    public route: DestinationIdentity,
    private readonly context: DestinationContext,
  ) {
    this.isEndpoint = isEndpointItself(route);
  }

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

  /** Returns a permit now or after a short wait, or nothing if the callback must be parked. */
  acquire(route: Route, permitRequest: PermitRequest): Permit | undefined | Promise<Permit | undefined> {
    const { clock, timer } = this.context;
    const now = clock.now();
    this.route = route;
    this.markUsed(now);
    const permit = this.queue.length === 0 ? this.tryAcquire(permitRequest) : undefined;
    if (permit || (!permitRequest.isParked && this.isQueueFull(now))) return permit;

    const isOnReceiver = this.isRestricted || !this.responsiveness.isFlowing(now);
    if (isOnReceiver) permitRequest.waits.waiting++;
    timer.watch(this);
    const deadline = timer.elapsedMs + longestWaitMs(permitRequest);
    return new Promise((resolve) => this.queue.push({ permitRequest, deadline, isOnReceiver, resolve }));
  }

  checkWaiting(): boolean {
    const { clock, timer } = this.context;
    const now = clock.now();
    while (this.admitOne());
    const isOverdue = ({ deadline }: Waiter): boolean => deadline <= timer.elapsedMs;
    if (this.queue.some(isOverdue)) {
      if (this.responsiveness.isSilent(now)) this.isStalled = true;
      if (!this.waitsOnInstance(now)) this.refuseWaiting(isOverdue);
    }
    return this.queue.length > 0;
  }

  refuseWaiting(isChosen: (waiter: Waiter) => boolean = () => true): void {
    for (const waiter of this.queue) if (isChosen(waiter)) this.answer(waiter, undefined);
    this.queue = this.queue.filter((waiter) => !isChosen(waiter));
    if (this.queue.length === 0) this.blockedBy?.removeBlocked(this.admitOne);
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
    const { bulkheads, permitRequest, sentAt } = permit;
    if (sentAt !== undefined) {
      if (result) this.recordResult(permit, sentAt, result, timeoutMs);
      else this.responsiveness.failed();
    }
    this.inFlight--;
    for (const bulkhead of bulkheads) bulkhead.release(permitRequest.weight);
    // Other destinations that the bulkheads blocked go first, or this one would keep the freed room to itself.
    for (const bulkhead of bulkheads) bulkhead.admitBlocked();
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
      ownFault: this.breaker.ownFault,
      ...this.counts.read(),
    };
  }

  private recordResult({ claimMs, wasPaced }: Permit, sentAt: number, result: AttemptResult, timeoutMs: number): void {
    const { breaker, counts, responsiveness } = this;
    const now = this.context.clock.now();
    this.markUsed(now);
    const isServed = result.kind !== 'interrupted' && signalOf(result) === 'served';
    const servedLastSecond = responsiveness.countServed(Number(isServed), now);
    breaker.record(result, { sentAt, now, servedLastSecond, wasPaced, isEndpoint: this.isEndpoint });
    if (result.kind !== 'interrupted') counts.current.attempts++;
    if ('error' in result) counts.current.failures++;

    if ('reply' in result) {
      responsiveness.replied(now - sentAt, claimMs, now);
      this.isStalled = false;
    } else responsiveness.failed();

    // A receiver that comes back is not sent its old concurrency at once.
    if (breaker.isOpen) this.limit = new AdaptiveLimit();
    else if (isServed) this.limit.served(this.inFlight, now - sentAt, timeoutMs);
    else if (result.kind === 'unreachable' && result.error.endsWith('timeout')) this.limit.timedOut(sentAt, now);
  }

  private markUsed(now: number): void {
    this.usedAt = now;
    this.context.used(this);
  }

  private tryAcquire(permitRequest: PermitRequest): Permit | undefined {
    const { weight } = permitRequest;
    const { capacity, clock } = this.context;
    const now = clock.now();
    this.blockedBy = undefined;
    if (this.inFlight >= this.limit.size || this.nextRequestAt > now) return undefined;

    const speed = this.breaker.isOpen || this.isStalled ? 'slow' : this.responsiveness.speed(now);
    const bulkheads = capacity.bulkheadsFor(this.route, speed === 'prompt');
    this.blockedBy = bulkheads.find((bulkhead) => !bulkhead.fits(weight, this.inFlight === 0));
    this.blockedBy?.addBlocked(this.admitOne);
    if (this.blockedBy) return undefined;
    for (const bulkhead of bulkheads) bulkhead.acquire(weight);
    this.inFlight++;
    this.admittedAt = now;
    return new Permit(this, clock, bulkheads, permitRequest, speed);
  }

  private readonly admitOne = (): boolean => {
    const permit = this.queue[0] && this.tryAcquire(this.queue[0].permitRequest);
    if (permit) this.answer(this.queue.shift()!, permit);
    return permit !== undefined;
  };

  private answer(waiter: Waiter, permit: Permit | undefined): void {
    if (waiter.isOnReceiver) waiter.permitRequest.waits.waiting--;
    waiter.resolve(permit);
  }

  /** Whether a configured limit, the circuit breaker or a 429 decides how much it is sent. */
  private get isRestricted(): boolean {
    const { breaker, route } = this;
    return route.limits.length > 0 || breaker.isOpen || breaker.health.throttle !== undefined;
  }

  /** Whether the queue is as long as the destination can take in a second. */
  private isQueueFull(now: number): boolean {
    const { length } = this.queue;
    if (this.breaker.isOpen || this.isStalled) return length >= MAX_WAITING_WHILE_STOPPED;

    const perPermit = 1000 / (this.responsiveness.permitMs ?? 0);
    const restricted = Math.min(
      this.breaker.health.throttle?.perSecond ?? Infinity,
      ...this.route.limits.flatMap((it) => [it.ratePerSecond ?? Infinity, (it.concurrency ?? Infinity) * perPermit]),
    );
    if (length >= restricted) return true;
    const permits =
      this.blockedBy === this.context.capacity.slow ? Math.max(1, this.inFlight) : this.limit.expected(now);
    // If this instance is the bottleneck, parking would only add to its work.
    return length >= permits * perPermit && !(this.responsiveness.isPrompt(now) && this.context.overloaded());
  }

  /** Whether the queue is held up by this instance and not by the receiver. Reading then slows down, and nothing is parked. */
  private waitsOnInstance(now: number): boolean {
    const { responsiveness } = this;
    if (this.breaker.isOpen || this.isStalled) return false;
    if (this.blockedBy) return this.blockedBy === this.context.capacity.total && responsiveness.isPrompt(now);
    const isUntried = responsiveness.latencyMs === undefined;
    return !this.isRestricted && this.limit.isGrowing(now) && (isUntried || responsiveness.isPrompt(now));
  }
}
