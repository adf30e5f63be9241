import type { DestinationReport } from '../callback/destination-report.js';
import type { Clock } from '../callback/ports.js';
import type { Route } from '../callback/route.js';
import { Breaker } from './breaker.js';
import type { Capacity } from './capacity.js';
import type { Holds } from './holds.js';
import { AdaptiveLimit } from './limit.js';
import { type Deferral, Pace } from './pace.js';
import { type Admission, type Applicant, type Hold, type Issuer, Permit, type SentRequest } from './permit.js';
import { Pulse } from './pulse.js';
import type { Queues } from './queues.js';
import type { Share } from './share.js';
import { Tally } from './tally.js';

export interface Surroundings {
  clock: Clock;
  capacity: Capacity;
  holds: Holds;
  queues: Queues;
  overloaded: () => boolean;
}

interface Waiter {
  applicant: Applicant;
  mark: number;
  /** It waits on the receiver, and not on this instance. */
  onReceiver: boolean;
  resolve: (admission: Admission) => void;
}

/** One receiver, as this instance sees it: who may go now, who waits a moment, and who is told to come back. */
export class Destination implements Issuer {
  readonly breaker = new Breaker();
  readonly tally = new Tally();
  usedAt = 0;
  private readonly limit = new AdaptiveLimit();
  private readonly pulse = new Pulse();
  private readonly pace = new Pace();
  private readonly queue: Waiter[] = [];
  private inFlight = 0;
  /** The share that the last one to try did not fit; none if it was the destination's own limit. */
  private blockedBy: Share | undefined;
  /** It let a whole queue wait in vain, and has not replied since. */
  private unanswering = false;

  constructor(
    private route: Route,
    private readonly around: Surroundings,
  ) {}

  get idle(): boolean {
    return this.inFlight === 0 && this.queue.length === 0;
  }

  enter(route: Route, applicant: Applicant): Admission | Promise<Admission> {
    const { clock, queues } = this.around;
    const now = (this.usedAt = clock.now());
    this.route = route;
    const answer = (this.queue.length === 0 ? this.tryEnter(applicant) : undefined) ?? this.refuseAtOnce(now);
    if (answer) return answer;

    const onReceiver = route.limits.length > 0 || !this.pulse.isFlowing(now);
    if (onReceiver) applicant.waits.waiting++;
    return new Promise((resolve) => this.queue.push({ applicant, mark: queues.joined(this), onReceiver, resolve }));
  }

  review(): boolean {
    const { clock, queues } = this.around;
    const now = clock.now();
    while (this.admitOne());
    const overdue = (): boolean => this.queue[0] !== undefined && queues.hasWaitedTooLong(this.queue[0].mark);

    if (overdue() && this.pulse.isSilent(now)) this.unanswering = true;
    if (this.breaker.open || this.unanswering) {
      const nextProbe = this.breaker.open && this.inFlight === 0 && !this.blockedBy ? 1 : 0;
      for (const waiter of this.queue.splice(nextProbe)) this.answer(waiter, this.hold());
    } else if (!this.waitsOnInstance(now)) {
      while (overdue()) this.answer(this.queue.shift(), this.defer(now) ?? this.hold());
    }
    return this.queue.length > 0;
  }

  sent(): void {
    const now = this.around.clock.now();
    this.pulse.sent(now);
    this.breaker.sent(now);
  }

  released({ shares, applicant, sentAt }: Permit, request: SentRequest | undefined): void {
    if (sentAt !== undefined) {
      if (request) this.learn(request);
      else this.pulse.failed();
    }
    this.inFlight--;
    for (const share of shares) share.give(applicant.weight);
    // Those that were blocked go first, or this destination would keep a share's room to itself.
    for (const share of shares) share.wake();
    while (this.admitOne());
  }

  report(): DestinationReport {
    const { destination, tenant, endpoint, host } = this.route;
    const { latencyMs } = this.pulse;
    return {
      destination,
      tenant,
      endpoint,
      host,
      breaker: this.breaker.open ? 'open' : 'closed',
      inFlight: this.inFlight,
      limit: this.breaker.open ? 1 : this.limit.size,
      latencyMs: latencyMs && Math.round(latencyMs),
      ...this.tally.read(),
    };
  }

  private learn({ result, claimMs, sentAt, timeoutMs }: SentRequest): void {
    const now = (this.usedAt = this.around.clock.now());
    this.breaker.record(result, sentAt);
    this.tally.attempted(result, now);
    if ('reply' in result) {
      this.pulse.replied(now - sentAt, claimMs, now);
      this.limit.replied(this.inFlight, now - sentAt, timeoutMs);
      this.unanswering = false;
      return;
    }
    this.pulse.failed();
    if (result.kind === 'unreachable' && result.error.endsWith('timeout')) this.limit.timedOut(sentAt, now);
  }

  private tryEnter(applicant: Applicant): Permit | undefined {
    const { weight } = applicant;
    const { capacity, clock } = this.around;
    const now = clock.now();
    this.blockedBy = undefined;
    if (this.inFlight >= this.limit.size || !this.breaker.allows(this.inFlight, now)) return undefined;

    const standing = this.breaker.open || this.unanswering ? 'slow' : this.pulse.standing(now);
    const shares = capacity.sharesFor(this.route, standing === 'prompt');
    this.blockedBy = shares.find((share) => !share.fits(weight, this.inFlight === 0));
    this.blockedBy?.notify(this.admitOne);
    if (this.blockedBy) return undefined;
    for (const share of shares) share.take(weight);
    this.inFlight++;
    return new Permit(this, clock, shares, applicant, standing);
  }

  private readonly admitOne = (): boolean => {
    const permit = this.queue[0] && this.tryEnter(this.queue[0].applicant);
    if (permit) this.answer(this.queue.shift(), permit);
    return permit !== undefined;
  };

  private answer(waiter: Waiter | undefined, admission: Admission): void {
    if (waiter?.onReceiver) waiter.applicant.waits.waiting--;
    waiter?.resolve(admission);
  }

  /** For one that found no room, and would not find any within a second. */
  private refuseAtOnce(now: number): Deferral | Hold | undefined {
    // With nothing in flight, the breaker's next probe is less than a second off.
    if (this.breaker.open) return this.idle ? undefined : this.hold();
    if (this.unanswering) return this.hold();
    const tightest = this.tightest(now);
    if (!tightest || this.queue.length < tightest.perSecond) return undefined;
    if (tightest.pace === this.pace && this.pulse.isPrompt(now) && this.around.overloaded()) return undefined;
    return this.defer(now);
  }

  /** Deferring would then only add to the work that is holding the queue up. */
  private waitsOnInstance(now: number): boolean {
    if (this.blockedBy) return this.blockedBy === this.around.capacity.whole && this.pulse.isPrompt(now);
    const unproven = this.pulse.latencyMs === undefined;
    return this.route.limits.length === 0 && this.limit.isGrowing(now) && (unproven || this.pulse.isPrompt(now));
  }

  /** The slowest of the paces that bind it. None if it has no configured rate and has never replied. */
  private tightest(now: number): { pace: Pace; perSecond: number; isRate: boolean } | undefined {
    const { capacity } = this.around;
    const turnsPerSecond = 1000 / (this.pulse.turnMs ?? 0);
    const room = this.blockedBy === capacity.slow ? Math.max(1, this.inFlight) : this.limit.expected(now);
    let tightest = { pace: this.pace, perSecond: room * turnsPerSecond, isRate: false };
    for (const limit of this.route.limits) {
      const perSecond = Math.min(limit.ratePerSecond ?? Infinity, (limit.concurrency ?? Infinity) * turnsPerSecond);
      const isRate = perSecond === limit.ratePerSecond;
      if (perSecond < tightest.perSecond) tightest = { pace: capacity.of(limit).pace, perSecond, isRate };
    }
    return tightest.perSecond < Infinity ? tightest : undefined;
  }

  private defer(now: number): Deferral | undefined {
    const tightest = this.tightest(now);
    if (!tightest) return undefined;
    this.tally.deferred();
    const { pace, perSecond, isRate } = tightest;
    return isRate ? pace.atRate(perSecond, now) : pace.asMeasured(perSecond, now);
  }

  private hold(): Hold {
    this.tally.deferred();
    const { clock, holds } = this.around;
    const now = clock.now();
    // One that has only just stopped answering may be back in a moment, and its backlog with it.
    const leastMs = this.pulse.hasJustReplied(now) ? 0 : holds.add(now);
    return { kind: 'held', breakerOpen: this.breaker.open, leastMs };
  }
}
