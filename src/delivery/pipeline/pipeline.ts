import type { AcceptedCallback, State } from '../../domain/callback/callback.js';
import { isSealed } from '../../domain/secrets/credentials.js';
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
import { withoutLapsedUrl } from '../../domain/commands/new-url.js';
import { expiryWhileDisabled } from '../../domain/destination/disablement.js';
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

/** One full batch. With less, the reading would be slow to get past a dead receiver's backlog. */
const MAX_CONCURRENT_PARKINGS = 256;
/**
 * How many claims are saved at once for destinations that are not known to answer promptly. Each may need a new
 * connection and then hang. The limit rises while new destinations do answer, so that thousands of tenants are not
 * served slowly.
 */
const UNPROVEN_CLAIMS = { min: 32, max: 512 };
/** How long an attempt is put off when a command for its callback may still have to be applied. */
const AWAIT_COMMAND_MS = 1000;

/** The record or parked ticket because of which a callback is being processed. */
export interface Trigger {
  cause: string;
  /** Called after the first save. The next record for the same callback or lane waits until then. */
  saved?: () => void;
  /** When the callback fell due, for a ticket and for a request that has taken its lane. */
  dueAt?: number;
  /** For a parked ticket: why it was taken from its backlog. */
  backlog?: FromBacklog;
}

/** Why a parked ticket is being handled. */
export type FromBacklog =
  /**
   * `downMs` is how long the destination has been down since the parking. `admitted` is called once it has a permit.
   */
  | { purpose: 'send'; downMs: number; admitted: () => void }
  /** The destination has been down for the length of the callback's ladder. */
  | { purpose: 'give up' }
  /** Nothing is sent: the callback ends if it has expired, and what a crash left half done is finished. */
  | { purpose: 'check' };

/** `lost`: another save came first, so the caller must load the callback again. `still parked`: nothing was saved. */
export type PipelineResult = 'done' | 'lost' | 'still parked';

interface Parts {
  destinations: Destinations;
  watermarks: Watermarks;
  writer: StateWriter;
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
    this.attempts = new AttemptRunner(ports, parts.writer, workload);
    this.parkings = new SaveQueue(MAX_CONCURRENT_PARKINGS, workload);
    this.unprovenClaims = new SaveQueue(UNPROVEN_CLAIMS.min, workload);
  }

  async process(callback: AcceptedCallback, trigger: Trigger): Promise<PipelineResult> {
    const { clock, directory } = this.ports;
    if (callback.state.endpointUrlHash !== undefined) callback = await this.followEndpoint(callback);
    const { accepted, state } = callback;
    const context = (): SaveContext => ({ cause: trigger.cause, now: clock.now() });
    const transition = (next: State): Promise<PipelineResult> => this.transition(callback, next, trigger);

    const isRemoved = directory.isTenantRemoved(accepted);
    if (isRemoved && !isClaimRunning(state, clock.now()))
      return transition(ended(state, 'failed', context(), 'tenant_removed'));

    const { dueAt = 0 } = state;
    if (isRemoved || (dueAt > clock.now() && !trigger.backlog)) {
      if (!state.claimed) return transition(waiting(callback, dueAt, context()));
      // The attempt is still running, and a save would make it lose.
      await this.parts.writer.followUp(callback, true);
      return 'done';
    }
    if (isExpired(accepted, clock.now())) return transition(ended(state, 'expired', context()));
    if (trigger.backlog?.purpose === 'check')
      return this.hasOutwaitedRetention(callback) ? transition(ended(state, 'expired', context())) : 'still parked';

    let route = this.routeOf(callback);
    if (!route) {
      await directory.catchUp();
      if (directory.isTenantRemoved(accepted)) return this.process(callback, trigger);
      route = this.routeOf(callback);
    }
    if (!route) return transition(ended(state, 'failed', context(), 'endpoint_removed'));
    if (route.paused && this.hasOutwaitedRetention(callback)) return transition(ended(state, 'expired', context()));
    if (route.paused) return this.park(callback, 'pause', route, trigger);
    if (this.mayMissCommand(callback, trigger))
      return transition(waiting(callback, clock.now() + AWAIT_COMMAND_MS, context()));
    if (trigger.backlog?.purpose === 'give up') return transition(ended(state, 'failed', context(), 'unreachable'));
    return this.send(callback, route, trigger);
  }

  /** Saves `next` and publishes its follow-up. */
  async transition(callback: AcceptedCallback, next: State, trigger: Trigger): Promise<PipelineResult> {
    const route = this.routeOf(callback);
    const saved = await this.parts.writer.save(callback, routed(next, route));
    if (!saved) return 'lost';
    trigger.saved?.();
    await this.parts.writer.followUp(saved);
    return 'done';
  }

  /** Drops an operator's URL if the endpoint has moved. This instance may only be behind, so it first catches up. */
  private async followEndpoint(callback: AcceptedCallback): Promise<AcceptedCallback> {
    const { directory } = this.ports;
    if (withoutLapsedUrl(callback, directory) !== callback) await directory.catchUp();
    return withoutLapsedUrl(callback, directory);
  }

  /**
   * Callbacks whose credentials can't be decrypted get a destination of their own, so that their failures do not open
   * the circuit breaker for the receiver's other callbacks.
   */
  private routeOf(callback: AcceptedCallback): Route | undefined {
    const route = this.ports.directory.route(callback.accepted.request, callback.state.url);
    return route && isSealed(callback) ? { ...route, destination: `sealed ${route.destination}` } : route;
  }

  /**
   * Whether a command for this callback may be on Kafka and not applied yet. A request with no delay is due as it is
   * written, so no command can be older than its first attempt's due time.
   */
  private mayMissCommand({ accepted: { request }, state }: AcceptedCallback, trigger: Trigger): boolean {
    if (trigger.dueAt === undefined && !isScheduled(request)) return false;
    const dueAt = Math.max(trigger.dueAt ?? 0, state.dueAt ?? 0);
    return !this.parts.watermarks.allows(dueAt, request.tenant, request.id);
  }

  /** Nobody may ever resume a disabled endpoint, so its callbacks do not wait for good. */
  private hasOutwaitedRetention({ accepted, state }: AcceptedCallback): boolean {
    const { clock, directory, limits } = this.ports;
    if (!state.parked) return false;
    const now = clock.now();
    return now >= expiryWhileDisabled(directory.pauseStateOf(accepted.request), state.dueAt ?? now, limits.retention);
  }

  private async park(
    callback: AcceptedCallback,
    by: 'pause' | 'destination',
    route: Route,
    trigger: Trigger,
  ): Promise<PipelineResult> {
    if (trigger.backlog && callback.state.destination === route.destination) return 'still parked';
    const context = (): SaveContext => ({ cause: trigger.cause, now: this.ports.clock.now() });
    return this.parkings.run(() => this.transition(callback, parked(callback, by, context()), trigger));
  }

  private async send(callback: AcceptedCallback, requested: Route, trigger: Trigger): Promise<PipelineResult> {
    const { clock, directory } = this.ports;
    const { accepted, state } = callback;
    const { backlog, cause } = trigger;
    const askedAt = clock.now();
    const permitRequest = {
      weight: weightOf(accepted.bodyBytes),
      waits: this.workload,
      isParked: backlog !== undefined,
    };
    const permit = await this.parts.destinations.admit(requested, permitRequest);
    if (!permit) return this.park(callback, 'destination', requested, trigger);

    // The tenant's settings may have changed while it waited for room.
    const route = clock.now() === askedAt ? requested : this.routeOf(callback);
    if (!route || route.paused || route.destination !== requested.destination || directory.isTenantRemoved(accepted)) {
      permit.release();
      return this.process(callback, trigger);
    }
    if (backlog?.purpose === 'send') backlog.admitted();

    const claim = await this.claim(callback, route, permit, trigger);
    if (!claim) return 'lost';
    trigger.saved?.();
    const claimedAt = clock.now();
    await this.attempts.run({
      callback: claim,
      cause,
      route,
      permit,
      dueAt: (backlog ? trigger.dueAt : state.dueAt) ?? 0,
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
      return this.parts.writer.save(callback, next);
    };
    // The queue serves owners round-robin. Untried receivers belong to their tenant; all slow ones share one owner.
    const owner = permit.speed === 'untried' ? route.tenant : undefined;
    let claim: AcceptedCallback | undefined;
    try {
      return (claim = await (permit.speed === 'prompt' ? save() : this.unprovenClaims.run(save, owner)));
    } finally {
      if (!claim) permit.release();
    }
  }

  private adjustUnproven(wasPrompt: boolean): void {
    const { min, max } = UNPROVEN_CLAIMS;
    this.unprovenClaims.concurrency = wasPrompt ? Math.min(max, this.unprovenClaims.concurrency + 1) : min;
  }
}
