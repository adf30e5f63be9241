import {
  type Accepted,
  type AcceptedCallback,
  type Callback,
  isAccepted,
  isParent,
  type State,
} from '../../domain/callback/callback.js';
import { cancelledBeforeRequest } from '../../domain/commands/commands.js';
import { isRepeat, storedHash } from '../../domain/callback/content-hash.js';
import { childId, EVERY_ENDPOINT, keyOf, requestIdOf } from '../../domain/callback/ids.js';
import { type Rejection, rejectionOf } from '../../domain/callback/input.js';
import { draftState, ended, type SaveContext, parked } from '../../domain/callback/lifecycle.js';
import type { Request } from '../../domain/callback/request.js';
import { causeOf, type RawRecord } from '../../domain/callback/record.js';
import { sleep } from '../../runtime/clock.js';
import { accept } from './acceptance.js';
import type { FanOuts } from './fan-outs.js';
import type { LaneEntry } from './lane-entry.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import type { Ports } from '../ports.js';
import { reject } from './reject.js';
import type { StateWriter } from '../pipeline/state-writer.js';
import type { Workload } from '../pipeline/workload.js';
import { quote } from '../../domain/text/quote.js';

const AWAIT_SWEEP_MS = 5000;

/** A request that is being handled: a producer's own, or a fan-out's copy of it for one endpoint. */
interface IncomingRequest {
  cause: string;
  /** Called after the first save. The next record for the same callback or lane waits until then. */
  saved: () => void;
  key: string;
  request: Request;
  hash: string;
  record: RawRecord;
  /** What the record was rejected with when it was read before. */
  earlier: Rejection[];
  parent?: State;
  /** A fan-out's callbacks share its place in the lane. */
  lane?: Accepted['lane'];
  /** Set if the callback holds its lane already, and so need not be parked: when it took the lane. */
  dueAt?: number;
}

interface Parts {
  writer: StateWriter;
  /** For a producer's own request, and for the callbacks of a fan-out. */
  pipelines: { own: Pipeline; fannedOut: Pipeline };
  fanOuts: FanOuts;
  laneEntry: LaneEntry;
  workload: Workload;
}

/** Turns a request into a callback. There is no lookup first: a repeated id is found when its insert fails. */
export class RequestHandler {
  constructor(
    private readonly ports: Ports,
    private readonly parts: Parts,
  ) {}

  handle(key: string, request: Request, record: RawRecord, earlier: Rejection[], saved: () => void): Promise<void> {
    return this.receive({ key, request, hash: storedHash(request), record, earlier, cause: causeOf(record), saved });
  }

  private async receive(incoming: IncomingRequest): Promise<void> {
    const { key, request, earlier, parent } = incoming;
    const rejection = earlier.find(({ id = '' }) => (parent ? id === request.id : id === requestIdOf(id)));
    if (rejection) return this.rejectAgain(incoming, rejection);

    // An endpoint that was registered a moment ago on another instance must not be reported as unknown.
    if (this.needsNewestDirectory(incoming)) await this.ports.directory.catchUp();
    const accepted = this.validate(incoming);
    if ('reason' in accepted || !accepted.lane) return this.create(incoming, accepted);
    if (incoming.lane) return this.create(incoming, { ...accepted, lane: incoming.lane });

    const { laneEntry } = this.parts;
    const { lane, heldSince } = await (request.endpoint === EVERY_ENDPOINT
      ? laneEntry.placeAtEnd(accepted.lane)
      : laneEntry.enter(accepted.lane, key, request.tenant));
    if (heldSince === undefined) return this.create(incoming, { ...accepted, lane });
    let wasSaved = false;
    try {
      wasSaved = await this.start({ ...incoming, dueAt: heldSince }, accepted);
    } finally {
      await laneEntry.leave(lane, key, wasSaved);
    }
    if (!wasSaved) await this.create(incoming, accepted);
  }

  /** Stores the callback. If its id is taken, the request is a repeat, a conflict, or was cancelled in advance. */
  private async create(incoming: IncomingRequest, accepted: Accepted | Rejection): Promise<void> {
    const { key, request, hash, record } = incoming;
    for (;;) {
      if (!('reason' in accepted) && (await this.start(incoming, accepted))) return;

      // A repeat stays a repeat, even if its policy or endpoint has gone since.
      const stored = await this.ports.store.load(key);
      if (stored?.accepted && !isRepeat(request, hash, stored.accepted, stored.state)) {
        const message = `id ${quote(request.id)} is taken by a request with other content; give this one an id of its own`;
        return reject(this.ports, rejectionOf(request, 'conflict', message), record);
      }
      if (stored && isAccepted(stored)) return this.resume(incoming, stored, true);
      if ('reason' in accepted) return reject(this.ports, accepted, record);
      if (stored && (await this.fill(incoming, stored, accepted))) return;
    }
  }

  private async rejectAgain(incoming: IncomingRequest, rejection: Rejection): Promise<void> {
    // During a rebalance another worker may have accepted the request all the same, and crashed before its follow-up.
    const stored = await this.ports.store.load(incoming.key);
    if (stored && isAccepted(stored)) await this.resume(incoming, stored, true);
    await reject(this.ports, rejection, incoming.record);
  }

  private needsNewestDirectory({ request, parent }: IncomingRequest): boolean {
    if (request.endpoint === undefined || parent) return false;
    return request.endpoint === EVERY_ENDPOINT || !this.ports.directory.route(request);
  }

  private validate({ request, hash, record, parent }: IncomingRequest): Accepted | Rejection {
    const { endpoint, tenant } = request;
    const accepted = accept(this.ports, request, hash, record);
    // The endpoint was removed with its tenant, so the outcome should say `tenant_removed`, not `unknown_endpoint`.
    if (!('reason' in accepted) && this.ports.directory.isTenantRemoved(accepted)) return accepted;
    if (endpoint !== undefined && endpoint !== EVERY_ENDPOINT && !parent && !this.ports.directory.route(request)) {
      const message = `tenant ${quote(tenant)} has no endpoint ${quote(endpoint)}; register it first, or give a url`;
      return rejectionOf(request, 'unknown_endpoint', message);
    }
    return accepted;
  }

  /** Makes the first save and does what follows from it. Returns false if a callback with this key exists already. */
  private async start(incoming: IncomingRequest, accepted: Accepted): Promise<boolean> {
    const { key, request, parent, cause } = incoming;
    const context = { cause, now: this.ports.clock.now() };
    const draft = { key, stateId: '', accepted, state: draftState(accepted, context.now) };
    if (request.endpoint === EVERY_ENDPOINT) return this.startFanOut(incoming, draft, context);
    const pipeline = parent ? this.parts.pipelines.fannedOut : this.parts.pipelines.own;
    let first: State | undefined;
    if (parent?.status === 'cancelled') first = cancelledBeforeRequest(draft.state, parent, context);
    else if (accepted.lane && incoming.dueAt === undefined) first = parked(draft, 'lane', context);
    return (await (first ? pipeline.transition(draft, first, incoming) : pipeline.process(draft, incoming))) !== 'lost';
  }

  private async startFanOut(
    incoming: IncomingRequest,
    draft: AcceptedCallback,
    context: SaveContext,
  ): Promise<boolean> {
    const state = this.ports.directory.isTenantRemoved(draft.accepted)
      ? { ...ended(draft.state, 'failed', context, 'tenant_removed'), endpoints: [] }
      : { ...ended(draft.state, 'unrouted', context), endpoints: this.subscribers(incoming.request) };
    const parent = await this.parts.writer.save(draft, state);
    if (parent) await this.resume(incoming, parent, false);
    return parent !== undefined;
  }

  /**
   * A cancel that arrives before its request leaves a stub. This adds the request to it. False if the stub has changed.
   */
  private async fill(incoming: IncomingRequest, stub: Callback, accepted: Accepted): Promise<boolean> {
    const { clock, directory, store } = this.ports;
    const { request, cause } = incoming;
    const context = { cause, now: clock.now() };
    const draft = { ...draftState(accepted, context.now), version: stub.state.version };
    const state = cancelledBeforeRequest(draft, stub.state, context);
    if (request.endpoint === EVERY_ENDPOINT) state.endpoints = this.subscribers(request);
    else state.host = directory.route(request)?.host;

    const result = await store.fill(stub, accepted, state);
    if (result === 'retired') await sleep(clock, AWAIT_SWEEP_MS);
    if (result === 'saved') await this.resume(incoming, { ...stub, accepted, state }, false);
    return result === 'saved';
  }

  private subscribers({ tenant, type }: Request): string[] {
    return this.ports.directory.subscribers(tenant, type);
  }

  /** If this record caused the stored callback's last save, does what follows from that save. */
  private async resume(incoming: IncomingRequest, stored: AcceptedCallback, isRepeated: boolean): Promise<void> {
    const own = stored.state.cause === incoming.cause;
    if (own && isParent(stored.state)) return this.fanOut({ ...incoming, lane: stored.accepted.lane }, stored.state);
    await this.parts.laneEntry.keepPlace(stored);
    incoming.saved();
    if (own) await this.parts.writer.followUp(stored, isRepeated);
  }

  private async fanOut(incoming: IncomingRequest, parent: State): Promise<void> {
    const { fanOuts, workload } = this.parts;
    const { request } = incoming;
    const make = (endpoint: string, saved: () => void): Promise<void> => {
      const id = childId(request.id, endpoint);
      const key = keyOf(request.tenant, id);
      return this.receive({ ...incoming, key, request: { ...request, id, endpoint }, parent, saved });
    };
    const { ended } = await fanOuts.start(parent.endpoints ?? [], request.body?.length ?? 0, make, incoming.saved);
    await workload.whileWaiting(ended);
  }
}
