import type { DestinationReport } from '../callback/destination-report.js';
import type { Clock, Rates } from '../callback/ports.js';
import type { Limit, Route } from '../callback/route.js';
import { sleep } from '../runtime/clock.js';
import { Capacity, weightOf } from './capacity.js';
import { Destination, type Surroundings } from './destination.js';
import { Holds } from './holds.js';
import type { Admission, Waits } from './permit.js';
import { Queues } from './queues.js';

const AGE_EVERY_MS = 60_000;
const FORGET_AFTER_MS = 2 * AGE_EVERY_MS;
/** Longer than the longest hold, so that a breaker stays open for as long as callbacks are held for it. */
const FORGET_BREAKER_AFTER_MS = 10 * AGE_EVERY_MS;
/** A slot that is used later than this would crowd the ones after it. */
const SLOT_LAPSES_MS = 200;
const REPORTED = 100;

type Rated = Limit & { ratePerSecond: number };
const isRated = (limit: Limit): limit is Rated => limit.ratePerSecond !== undefined;

/** Decides whether a request may go now, so that no receiver is flooded and none holds up another. */
export class Destinations {
  private readonly known = new Map<string, Destination>();
  private readonly around: Surroundings;
  private readonly rates: Rates;
  private agedAt: number;

  constructor({ clock, rates, overloaded }: { clock: Clock; rates: Rates; overloaded: () => boolean }) {
    this.around = { clock, overloaded, capacity: new Capacity(), holds: new Holds(), queues: new Queues(clock) };
    this.rates = rates;
    this.agedAt = clock.now();
  }

  /** Answers within about a second, unless this instance is what the destination waits for. */
  admit(route: Route, bodyBytes: number, waits: Waits): Admission | Promise<Admission> {
    let destination = this.known.get(route.destination);
    if (!destination) this.known.set(route.destination, (destination = new Destination(route, this.around)));
    const admission = destination.enter(route, { weight: weightOf(bodyBytes), waits });
    return route.limits.some(isRated) ? this.withSlot(destination, admission, route.limits.filter(isRated)) : admission;
  }

  breakersOpen(): number {
    let open = 0;
    for (const { breaker } of this.known.values()) if (breaker.open) open++;
    return open;
  }

  /** The failing and the busiest. */
  report(): DestinationReport[] {
    const trouble = (report: DestinationReport): number =>
      (report.breaker === 'open' ? 1e9 : 0) + report.failures + report.deferred;
    return Array.from(this.known.values(), (destination) => destination.report())
      .sort((a, b) => trouble(b) - trouble(a) || b.attempts + b.inFlight - (a.attempts + a.inFlight))
      .slice(0, REPORTED);
  }

  /** The request waits for its slot after its claim, so that the time a claim takes can't bunch requests together. */
  private async withSlot(
    to: Destination,
    entering: Admission | Promise<Admission>,
    limits: Rated[],
  ): Promise<Admission> {
    const { capacity, clock } = this.around;
    const permit = await entering;
    if (permit.kind !== 'admitted') return permit;
    const slot = await this.takeSlot(limits);
    if (typeof slot !== 'number') {
      permit.release();
      to.tally.deferred();
      return capacity.of(slot).pace.atRate(slot.ratePerSecond, clock.now());
    }

    permit.awaitSlot = async () => {
      for (let at: number | Rated = slot; typeof at === 'number'; at = await this.takeSlot(limits)) {
        permit.applicant.waits.waiting++;
        if (at > clock.now()) await sleep(clock, at - clock.now());
        permit.applicant.waits.waiting--;
        if (clock.now() - at <= SLOT_LAPSES_MS) return true;
      }
      return false;
    };
    return permit;
  }

  /** When all the rates allow a request, or the one that has no slot left within a second. */
  private async takeSlot(limits: Rated[]): Promise<number | Rated> {
    const { clock } = this.around;
    let at = 0;
    for (const limit of limits) {
      const askedAt = clock.now();
      let inMs = await this.rates.take(limit.key, limit.ratePerSecond);
      // An answer that was held up names a slot that may be past. Only once, as answers that are all slow bunch nothing.
      if (clock.now() - askedAt > SLOT_LAPSES_MS) inMs = await this.rates.take(limit.key, limit.ratePerSecond);
      if (inMs === undefined) return limit;
      at = Math.max(at, clock.now() + Math.ceil(inMs));
    }
    return at;
  }

  /** Forgets old counts, and the destinations that are out of use. Call it every few seconds. */
  age(): void {
    const now = this.around.clock.now();
    if (now - this.agedAt < AGE_EVERY_MS) return;
    this.agedAt = now;
    this.around.capacity.forgetIdle(now);
    for (const [name, destination] of this.known) {
      destination.tally.age();
      const keptMs = destination.breaker.open ? FORGET_BREAKER_AFTER_MS : FORGET_AFTER_MS;
      if (destination.idle && now - destination.usedAt > keptMs) this.known.delete(name);
    }
  }
}
