import type { AcceptedCallback, State } from '../../domain/callback/callback.js';
import { isSealed } from '../../domain/secrets/credentials.js';
import { requestIdOf } from '../../domain/callback/ids.js';
import {
  claimed,
  ended,
  isClaimRunning,
  isExpired,
  isScheduled,
  type SaveContext,
  parked,
  routed,
  waiting,
} from '../../domain/callback/lifecycle.js';
import type { Route } from '../../domain/destination/route.js';
import { weightOf } from '../destinations/capacity.js';
import type { Destinations } from '../destinations/destinations.js';
import type { Permit } from '../destinations/permit.js';
import { AttemptRunner, SLOW_MS } from './attempt-runner.js';
import type { Ports } from '../ports.js';
import { SaveQueue } from './save-queue.js';
import type { StateWriter } from './state-writer.js';
import type { Watermarks } from './watermarks.js';
import type { Workload } from './workload.js';

/** A full batch. With fewer, a dead receiver's backlog would be slow to get past. */
const PARKED_AT_ONCE = 256;
/**
 * Claims at once for destinations that are not known to be prompt. Each may need a new connection, and then hang. The
 * limit rises while new destinations turn out to answer, or a great many tenants would be served slowly.
 */
const UNPROVEN_AT_ONCE = { least: 32, most: 512 };
/** How long an attempt is put off when a command for its callback may still have to be applied. */
const AWAIT_COMMAND_MS = 1000;

/** The record that takes a callback down the path. */
export interface Trigger {
  cause: string;
  /** Hears of the first save, after which the next record for the same callback or lane may go on. */
  saved?: () => void;
  /** For a ticket: when it fell due. */
  dueAt?: number;
  /** For a parked ticket: what its backlog knows. */
  backlog?: FromBacklog;
}

/** Why a parked ticket is being handled. */
export type FromBacklog =
  /** `downMs` is for how long the destination has been seen down since the parking. `admitted` hears that it has room. */
  | { purpose: 'send'; downMs: number; admitted: () => void }
  /** The destination has been down for the length of the callback's ladder. */
  | { purpose: 'give up' }
  /** Nothing is sent: the callback ends if it has expired, and what a crash left half done is finished. */
  | { purpose: 'check' };

/** `lost`: another save came first, so load it and decide again. `still parked`: nothing was saved. */
export type PipelineResult = 'done' | 'lost' | 'still parked';

interface Parts {
  destinations: Destinations;
  watermarks: Watermarks;
  saves: StateWriter;
}

/** Decides what happens to an open callback now: it waits, ends, is parked, or is claimed and sent. */
export class Pipeline {
  private readonly attempts: AttemptRunner;
  private readonly parkings: SaveQueue;
  private readonly unprovenClaims: SaveQueue;

  constructor(
    private readonly ports: Ports,
    private readonly parts: Parts,
    private readonly workload: Workload,
  ) {
    this.attempts = new AttemptRunner(ports, parts.saves, workload);
    this.parkings = new SaveQueue(PARKED_AT_ONCE, workload);
    this.unprovenClaims = new SaveQueue(UNPROVEN_AT_ONCE.least, workload);
  }

  async take(callback: AcceptedCallback, carrier: Trigger): Promise<PipelineResult> {
    const { clock, directory } = this.ports;
    const { accepted, state } = callback;
    const moment = (): SaveContext => ({ cause: carrier.cause, now: clock.now() });
    const move = (next: State): Promise<PipelineResult> => this.move(callback, next, carrier);

    const isRemoved = directory.isTenantRemoved(accepted);
    if (isRemoved && !isClaimRunning(state, clock.now()))
      return move(ended(state, 'failed', moment(), 'tenant_removed'));

    const { dueAt = 0 } = state;
    if (isRemoved || (dueAt > clock.now() && !carrier.backlog)) {
      if (!state.claimed) return move(waiting(callback, dueAt, moment()));
      // The attempt is still running, and a save would make it lose.
      await this.parts.saves.followUp(callback, true);
      return 'done';
    }
    if (isExpired(accepted, clock.now())) return move(ended(state, 'expired', moment()));
    if (carrier.backlog?.purpose === 'check') return 'still parked';

    let route = this.routeOf(callback);
    if (!route) {
      await directory.catchUp();
      if (directory.isTenantRemoved(accepted)) return this.take(callback, carrier);
      route = this.routeOf(callback);
    }
    if (!route) return move(ended(state, 'failed', moment(), 'endpoint_removed'));
    if (route.paused) return this.park(callback, 'pause', route, carrier);
    if (this.mayMissCommand(callback, carrier))
      return move(waiting(callback, clock.now() + AWAIT_COMMAND_MS, moment()));
    if (carrier.backlog?.purpose === 'give up') return move(ended(state, 'failed', moment(), 'unreachable'));
    return this.send(callback, route, carrier);
  }

  /** Saves `next` and publishes its follow-up. */
  async move(callback: AcceptedCallback, next: State, carrier: Trigger): Promise<PipelineResult> {
    const route = this.routeOf(callback);
    const saved = await this.parts.saves.save(callback, routed(next, route));
    if (!saved) return 'lost';
    carrier.saved?.();
    await this.parts.saves.followUp(saved);
    return 'done';
  }

  /** Callbacks that no key opens get a destination of their own, so that their circuit breaker holds up no others. */
  private routeOf(callback: AcceptedCallback): Route | undefined {
    const route = this.ports.directory.route(callback.accepted.request, callback.state.url);
    return route && isSealed(callback) ? { ...route, destination: `sealed ${route.destination}` } : route;
  }

  /** A request that asks for no delay is due as it is written, so the order of its partition is all that it needs. */
  private mayMissCommand({ accepted: { request }, state }: AcceptedCallback, carrier: Trigger): boolean {
    if (carrier.dueAt === undefined && !isScheduled(request)) return false;
    const dueAt = Math.max(carrier.dueAt ?? 0, state.dueAt ?? 0);
    return !this.parts.watermarks.allows(dueAt, request.tenant, requestIdOf(request.id));
  }

  private async park(
    callback: AcceptedCallback,
    by: 'pause' | 'destination',
    route: Route,
    carrier: Trigger,
  ): Promise<PipelineResult> {
    if (carrier.backlog && callback.state.destination === route.destination) return 'still parked';
    const moment = (): SaveContext => ({ cause: carrier.cause, now: this.ports.clock.now() });
    return this.parkings.run(() => this.move(callback, parked(callback, by, moment()), carrier));
  }

  private async send(callback: AcceptedCallback, asked: Route, carrier: Trigger): Promise<PipelineResult> {
    const { clock, directory } = this.ports;
    const { accepted, state } = callback;
    const { backlog, cause } = carrier;
    const askedAt = clock.now();
    const applicant = { weight: weightOf(accepted.bodyBytes), waits: this.workload, isParked: backlog !== undefined };
    const permit = await this.parts.destinations.admit(asked, applicant);
    if (!permit) return this.park(callback, 'destination', asked, carrier);

    // The tenant's settings may have changed while it waited for room.
    const route = clock.now() === askedAt ? asked : this.routeOf(callback);
    if (!route || route.paused || route.destination !== asked.destination || directory.isTenantRemoved(accepted)) {
      permit.release();
      return this.take(callback, carrier);
    }
    if (backlog?.purpose === 'send') backlog.admitted();

    const claim = await this.claim(callback, route, permit, carrier);
    if (!claim) return 'lost';
    carrier.saved?.();
    const claimedAt = clock.now();
    await this.attempts.make({
      callback: claim,
      cause,
      route,
      permit,
      dueAt: (backlog ? carrier.dueAt : state.dueAt) ?? 0,
    });
    if (permit.speed === 'untried') this.adjustUnproven(clock.now() - claimedAt < SLOW_MS);
    return 'done';
  }

  private async claim(
    callback: AcceptedCallback,
    route: Route,
    permit: Permit,
    { cause, backlog }: Trigger,
  ): Promise<AcceptedCallback | undefined> {
    const save = (): Promise<AcceptedCallback | undefined> => {
      const next = claimed(callback, route, { cause, now: this.ports.clock.now() });
      if (backlog?.purpose === 'send' && backlog.downMs > 0) next.downMs = (next.downMs ?? 0) + backlog.downMs;
      return this.parts.saves.save(callback, next);
    };
    // Tenants try new receivers round-robin, and all the receivers that are known to be slow count as one tenant's.
    const owner = permit.speed === 'untried' ? route.tenant : undefined;
    let claim: AcceptedCallback | undefined;
    try {
      return (claim = await (permit.speed === 'prompt' ? save() : this.unprovenClaims.run(save, owner)));
    } finally {
      if (!claim) permit.release();
    }
  }

  private adjustUnproven(wasPrompt: boolean): void {
    const { least, most } = UNPROVEN_AT_ONCE;
    this.unprovenClaims.concurrency = wasPrompt ? Math.min(most, this.unprovenClaims.concurrency + 1) : least;
  }
}
