import type { AcceptedCallback, State } from '../callback/callback.js';
import { claimed, ended, held, isExpired, type Moment, parked, waiting } from '../callback/lifecycle.js';
import type { Destinations } from '../destinations/destinations.js';
import { Attempts } from './attempts.js';
import type { Ports } from './ports.js';
import type { Saves } from './saves.js';
import type { Work } from './work.js';

/** The record that takes a callback down the path. */
export interface Carrier {
  cause: string;
  /** Hears of the first save, after which the next record for the same callback or lane may have its turn. */
  saved?: () => void;
}

/** Decides what happens to an open callback now: it waits, ends, is parked, or is claimed and sent. */
export class Path {
  private readonly attempts: Attempts;

  constructor(
    private readonly ports: Ports,
    private readonly destinations: Destinations,
    private readonly saves: Saves,
    private readonly work: Work,
  ) {
    this.attempts = new Attempts(ports, saves, work);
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
    if (admission.kind === 'held') return move(held(callback, admission.breakerOpen, moment(), clock.random()));
    if (admission.kind === 'deferred') {
      const saved = await move(waiting(callback, admission.until, moment()));
      if (!saved) admission.withdraw();
      return saved;
    }

    let claim: AcceptedCallback | undefined;
    try {
      claim = await this.saves.save(callback, claimed(callback, route.host, moment()));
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
