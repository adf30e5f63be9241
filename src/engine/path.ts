import type { AcceptedCallback, State } from '../callback/callback.js';
import { claimed, ended, held, isExpired, type Moment, parked, waiting } from '../callback/lifecycle.js';
import type { Destinations } from '../destinations/destinations.js';
import { Attempts } from './attempts.js';
import { Line } from './line.js';
import type { Ports } from './ports.js';
import type { Saves } from './saves.js';
import type { Work } from './work.js';

/** A full batch. With fewer, a dead receiver's backlog would be slow to get past. */
const PUT_OFF_AT_ONCE = 256;
/** Each is likely to need a new connection, which costs more than the rest of its attempt. */
const DOUBTFUL_AT_ONCE = 32;

/** The record that takes a callback down the path. */
export interface Carrier {
  cause: string;
  /** Hears of the first save, after which the next record for the same callback or lane may have its turn. */
  saved?: () => void;
}

/** Decides what happens to an open callback now: it waits, ends, is parked, or is claimed and sent. */
export class Path {
  private readonly attempts: Attempts;
  /** For saving what is held or deferred. */
  private readonly putOff: Line;
  /** For the claims of destinations that are not known to answer promptly. */
  private readonly doubtful: Line;

  constructor(
    private readonly ports: Ports,
    private readonly destinations: Destinations,
    private readonly saves: Saves,
    private readonly work: Work,
  ) {
    this.attempts = new Attempts(ports, saves, work);
    this.putOff = new Line(PUT_OFF_AT_ONCE, work);
    this.doubtful = new Line(DOUBTFUL_AT_ONCE, work);
  }

  /** False if another save came first: load it and decide again. */
  async take(callback: AcceptedCallback, carrier: Carrier): Promise<boolean> {
    const { clock, directory } = this.ports;
    const { accepted, state } = callback;
    const moment = (): Moment => ({ cause: carrier.cause, now: clock.now() });
    const move = (next: State): Promise<boolean> => this.move(callback, next, carrier);

    const { dueAt = 0 } = state;
    if (dueAt > clock.now()) {
      if (!state.claimed) return move(waiting(callback, dueAt, moment()));
      // The attempt is still running, and a save would make it lose.
      await this.saves.followUp(callback, true);
      return true;
    }
    if (isExpired(accepted, clock.now())) return move(ended(state, 'expired', moment()));

    let route = directory.route(accepted.request, state.url);
    if (!route || (route.paused && state.parked === 'pause')) {
      await directory.catchUp();
      route = directory.route(accepted.request, state.url);
    }
    if (!route) return move(ended(state, 'failed', moment(), 'endpoint_removed'));
    if (route.paused) return move(parked(callback, 'pause', moment()));

    const admission = await this.destinations.admit(route, accepted.bodyBytes, this.work);
    if (admission.kind === 'held')
      return this.putOff.run(() => move(held(callback, admission, moment(), clock.random())));
    if (admission.kind === 'deferred') {
      const saved = await this.putOff.run(() => move(waiting(callback, admission.until, moment())));
      if (!saved) admission.withdraw();
      return saved;
    }

    const { host } = route;
    const save = (): Promise<AcceptedCallback | undefined> =>
      this.saves.save(callback, claimed(callback, host, moment()));
    // Tenants take turns to try a new receiver, and all that are known to be slow share one turn.
    const owner = admission.standing === 'untried' ? route.tenant : undefined;
    let claim: AcceptedCallback | undefined;
    try {
      claim = await (admission.standing === 'prompt' ? save() : this.doubtful.run(save, owner));
    } finally {
      if (!claim) admission.release();
    }
    if (!claim) return false;
    carrier.saved?.();
    await this.attempts.make({ callback: claim, cause: carrier.cause, route, permit: admission, dueAt });
    return true;
  }

  /** Saves `next` and publishes its follow-up. False if another save came first. */
  async move(callback: AcceptedCallback, next: State, carrier: Carrier): Promise<boolean> {
    const host = this.ports.directory.route(callback.accepted.request, next.url)?.host ?? next.host;
    const saved = await this.saves.save(callback, { ...next, host });
    if (!saved) return false;
    carrier.saved?.();
    await this.saves.followUp(saved);
    return true;
  }
}
