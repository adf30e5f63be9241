import { type DestinationHealth, needsSaving, mergeHealth, UNKNOWN_HEALTH } from '../../domain/destination/health.js';
import type { DestinationReport } from '../../domain/destination/report.js';
import type { Clock, HealthStore, Rates, StoredHealth } from '../../domain/ports.js';
import type { Route } from '../../domain/destination/route.js';
import { sleep } from '../../runtime/clock.js';
import { Capacity } from './capacity.js';
import { type DestinationContext, Destination, type DestinationIdentity, longestWaitMs } from './destination.js';
import type { PermitRequest, Permit } from './permit.js';
import { RateLimiter, SLOT_LAPSES_MS } from './rate-limiter.js';
import { WaitTimer } from './wait-timer.js';

const COUNTING_PERIOD_MS = 60_000;
const FORGET_AFTER_MS = 2 * COUNTING_PERIOD_MS;
/** Beyond this many, idle destinations are forgotten early, so that memory does not grow with the number of merchants. */
const MAX_REMEMBERED = 10_000;
/**
 * Another instance may store a failure that came just before our success, so syncing goes on for this long after use.
 */
const SYNC_AFTER_USE_MS = 2000;
const MAX_REPORTED = 200;

interface Ports {
  clock: Clock;
  rates: Rates;
  health: HealthStore;
  overloaded: () => boolean;
  socketLimit: number;
}

/** Decides whether a request may go now, so that no receiver is flooded and none holds up another. */
export class Destinations {
  private readonly known = new Map<string, Destination>();
  /** Those whose health may differ from the store's. */
  private readonly unsynced = new Set<Destination>();
  private readonly context: DestinationContext;
  private readonly limiter: RateLimiter;
  private periodStartedAt: number;

  constructor(private readonly ports: Ports) {
    const { clock, overloaded, rates } = ports;
    const used = (destination: Destination): void => void this.unsynced.add(destination);
    this.context = { clock, overloaded, used, capacity: new Capacity(ports.socketLimit), timer: new WaitTimer(clock) };
    this.limiter = new RateLimiter(clock, rates);
    this.periodStartedAt = clock.now();
  }

  /**
   * Returns a permit to send, or nothing if the callback must be parked. It answers within seconds, unless this
   * instance is the bottleneck.
   */
  async admit(route: Route, permitRequest: PermitRequest): Promise<Permit | undefined> {
    const destination = this.of(route);
    const deadline = this.ports.clock.now() + longestWaitMs(permitRequest);
    const permit = await destination.acquire(route, permitRequest);
    if (permit && (!destination.rates() || (await this.bookSlot(destination, permit, deadline)))) return permit;
    permit?.release();
    if (!permitRequest.isParked) destination.counts.current.deferred++;
    return undefined;
  }

  /** The earliest time at which the destination's breaker, or a `Retry-After`, lets another request go. */
  nextRequestAt(name: string): number {
    return this.known.get(name)?.nextRequestAt ?? 0;
  }

  /** As this instance knows it, which may be a second ahead of the store or behind it. */
  healthOf(name: string): DestinationHealth {
    return this.known.get(name)?.breaker.health ?? UNKNOWN_HEALTH;
  }

  /** Takes in a destination's stored health before any request is made to it. */
  restoreHealth({ destination: name, tenant, endpoint, host, health }: StoredHealth): void {
    const destination = this.of({ destination: name, tenant, endpoint, host, limits: [] });
    destination.breaker.health = mergeHealth(destination.breaker.health, health);
    destination.usedAt = this.ports.clock.now();
  }

  /** Exchanges the health of the destinations in use with the other instances, through the store. */
  async sync(): Promise<void> {
    await Promise.all(Array.from(this.unsynced, (destination) => this.syncOne(destination)));
    this.forgetIdle();
  }

  /** For a shutdown: every callback that waits for a permit is parked now. */
  refuseAllWaiting(): void {
    for (const destination of this.known.values()) destination.refuseWaiting();
  }

  breakersOpen(): number {
    let open = 0;
    for (const { breaker } of this.known.values()) if (breaker.health.downSince !== undefined) open++;
    return open;
  }

  /** The destinations that fail most, and the busiest ones. */
  report(): DestinationReport[] {
    const reports = Array.from(this.known.values(), (destination) => destination.report());
    const top = (score: (report: DestinationReport) => number): DestinationReport[] =>
      reports
        .filter((report) => score(report) > 0)
        .sort((a, b) => score(b) - score(a))
        .slice(0, MAX_REPORTED / 2);
    return [
      ...new Set([
        ...top((it) => (it.ownFault ? Number.MAX_SAFE_INTEGER : it.failures + it.deferred)),
        ...top((it) => it.attempts + it.inFlight),
      ]),
    ];
  }

  private of(identity: DestinationIdentity): Destination {
    let destination = this.known.get(identity.destination);
    if (!destination) this.known.set(identity.destination, (destination = new Destination(identity, this.context)));
    return destination;
  }

  /** The request waits for its slot after its claim, so that the time a claim takes can't bunch requests together. */
  private async bookSlot(destination: Destination, permit: Permit, deadline: number): Promise<boolean> {
    const { clock } = this.ports;
    const { waits } = permit.permitRequest;
    const whileWaiting = <T>(wait: Promise<T>): Promise<T> => (waits.waiting++, wait.finally(() => waits.waiting--));
    const acquire = (until: number): ReturnType<RateLimiter['acquire']> =>
      whileWaiting(this.limiter.acquire(destination.rates() ?? [], until));

    const booked = await acquire(deadline);
    if (!booked) return false;
    permit.wasPaced = booked.wasHeldBack;
    permit.awaitSlot = async () => {
      for (let slot: typeof booked | undefined = booked; slot; slot = await acquire(clock.now())) {
        if (slot.at > clock.now()) await whileWaiting(sleep(clock, slot.at - clock.now()));
        if (clock.now() - slot.at <= SLOT_LAPSES_MS || !destination.rates()) return true;
      }
      return false;
    };
    return true;
  }

  private async syncOne(destination: Destination): Promise<void> {
    const { clock, health: store } = this.ports;
    const { breaker } = destination;
    const startedAt = clock.now();
    const stored = await store.load(destination.route.destination);
    const before = stored?.health ?? UNKNOWN_HEALTH;
    if (stored) breaker.health = mergeHealth(breaker.health, before);

    if (needsSaving(breaker.health, before)) {
      // If another instance saved first, the next sync merges with that and saves again.
      const { destination: name, tenant, endpoint, host } = destination.route;
      const revision = (stored?.revision ?? 0) + 1;
      await store.save({ ...stored, destination: name, tenant, endpoint, host, health: breaker.health, revision });
    } else if (destination.isIdle && startedAt - destination.usedAt > SYNC_AFTER_USE_MS) {
      this.unsynced.delete(destination);
    }
  }

  private forgetIdle(): void {
    const now = this.ports.clock.now();
    const isNewPeriod = now - this.periodStartedAt >= COUNTING_PERIOD_MS;
    if (!isNewPeriod && this.known.size <= MAX_REMEMBERED) return;
    if (isNewPeriod) this.periodStartedAt = now;
    this.context.capacity.forgetIdle();
    for (const [name, destination] of this.known) {
      if (isNewPeriod) destination.counts.startPeriod();
      const isOld = this.known.size > MAX_REMEMBERED || now - destination.usedAt > FORGET_AFTER_MS;
      if (isOld && destination.isIdle && !this.unsynced.has(destination)) this.known.delete(name);
    }
  }
}
