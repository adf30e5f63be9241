import {
  type Accepted,
  type AcceptedCallback,
  type Callback,
  isAccepted,
  isParent,
  type State,
} from '../../domain/callback/callback.js';
import { cancelledBeforeRequest } from '../../domain/callback/commands.js';
import { isRepeat, storedHash } from '../../domain/callback/content-hash.js';
import { childId, EVERY_ENDPOINT, keyOf, requestIdOf } from '../../domain/callback/ids.js';
import { type Rejection, rejectionOf } from '../../domain/callback/input.js';
import { draftState, ended, type SaveContext, parked } from '../../domain/callback/lifecycle.js';
import type { Request } from '../../domain/callback/request.js';
import { causeOf, type RawRecord } from '../../domain/callback/record.js';
import { sleep } from '../../runtime/clock.js';
import { accept } from './acceptance.js';
import type { FanOuts } from './fan-outs.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import type { Ports } from '../ports.js';
import { reject } from './reject.js';
import type { StateWriter } from '../pipeline/state-writer.js';
import type { Workload } from '../pipeline/workload.js';

const AWAIT_SWEEP_MS = 5000;

/** A request on its way in: a producer's own, or the copy of a fan-out for one endpoint. */
interface Arrival {
  cause: string;
  /** Hears of the first save, after which the next record for the same callback or lane may go on. */
  saved: () => void;
  key: string;
  request: Request;
  hash: string;
  source: RawRecord;
  /** What the record was rejected with when it was read before. */
  earlier: Rejection[];
  parent?: State;
  /** A fan-out's callbacks share its place in the lane. */
  lane?: Accepted['lane'];
}

interface Parts {
  saves: StateWriter;
  /** For a producer's own request, and for the callbacks of a fan-out. */
  paths: { own: Pipeline; fannedOut: Pipeline };
  fanOuts: FanOuts;
  workload: Workload;
}

/** Turns a request into a callback. It is not looked up first: the insert is what finds a repeat. */
export class RequestHandler {
  constructor(
    private readonly ports: Ports,
    private readonly parts: Parts,
  ) {}

  handle(key: string, request: Request, source: RawRecord, earlier: Rejection[], saved: () => void): Promise<void> {
    return this.arrive({ key, request, hash: storedHash(request), source, earlier, cause: causeOf(source), saved });
  }

  private async arrive(arrival: Arrival): Promise<void> {
    const { key, request, hash, source, earlier, parent } = arrival;
    const rejection = earlier.find(({ id = '' }) => (parent ? id === request.id : id === requestIdOf(id)));
    if (rejection) return this.rejectAgain(arrival, rejection);

    // What was registered a moment ago, on another instance, must not be taken for missing.
    if (this.needsNewestDirectory(arrival)) await this.ports.directory.catchUp();
    let accepted = this.judge(arrival);
    if (!('reason' in accepted) && accepted.lane)
      accepted = { ...accepted, lane: arrival.lane ?? (await this.atTheBack(accepted.lane)) };

    for (;;) {
      if (!('reason' in accepted) && (await this.start(arrival, accepted))) return;

      // A repeat stays a repeat, even if its policy or endpoint has gone since.
      const stored = await this.ports.store.load(key);
      if (stored?.accepted && !isRepeat(request, hash, stored.accepted, stored.state)) {
        const message = `id ${JSON.stringify(request.id)} is taken by a request with other content; give this one an id of its own`;
        return reject(this.ports, rejectionOf(request, 'conflict', message), source);
      }
      if (stored && isAccepted(stored)) return this.goOn(arrival, stored, true);
      if ('reason' in accepted) return reject(this.ports, accepted, source);
      if (stored && (await this.fill(arrival, stored, accepted))) return;
    }
  }

  private async rejectAgain(arrival: Arrival, rejection: Rejection): Promise<void> {
    // During a rebalance another worker may have accepted it even so, and may owe its follow-up.
    const stored = await this.ports.store.load(arrival.key);
    if (stored && isAccepted(stored)) await this.goOn(arrival, stored, true);
    await reject(this.ports, rejection, arrival.source);
  }

  /** An offset can be lower than earlier ones, if the topic has been made anew or the key has moved to another partition. */
  private async atTheBack({ name, offset }: NonNullable<Accepted['lane']>): Promise<Accepted['lane']> {
    return { name, offset: Math.max(offset, (await this.ports.lanes.lastOffset(name)) + 1) };
  }

  private needsNewestDirectory({ request, parent }: Arrival): boolean {
    if (request.endpoint === undefined || parent) return false;
    return request.endpoint === EVERY_ENDPOINT || !this.ports.directory.route(request);
  }

  private judge({ request, hash, source, parent }: Arrival): Accepted | Rejection {
    const { endpoint, tenant } = request;
    const accepted = accept(this.ports, request, hash, source);
    // Its endpoint went with its tenant, and that is what its outcome should say.
    if (!('reason' in accepted) && this.ports.directory.isTenantRemoved(accepted)) return accepted;
    if (endpoint !== undefined && endpoint !== EVERY_ENDPOINT && !parent && !this.ports.directory.route(request)) {
      const message = `tenant ${JSON.stringify(tenant)} has no endpoint ${JSON.stringify(endpoint)}; register it first, or give a url`;
      return rejectionOf(request, 'unknown_endpoint', message);
    }
    return accepted;
  }

  /** The first save, and what follows it. False if the key is taken. */
  private async start(arrival: Arrival, accepted: Accepted): Promise<boolean> {
    const { key, request, parent, cause } = arrival;
    const moment = { cause, now: this.ports.clock.now() };
    const draft = { key, stateId: '', accepted, state: draftState(accepted, moment.now) };
    if (request.endpoint === EVERY_ENDPOINT) return this.startFanOut(arrival, draft, moment);
    const path = parent ? this.parts.paths.fannedOut : this.parts.paths.own;
    let first: State | undefined;
    if (parent?.status === 'cancelled') first = cancelledBeforeRequest(draft.state, parent, moment);
    else if (accepted.lane) first = parked(draft, 'lane', moment);
    return (await (first ? path.move(draft, first, arrival) : path.take(draft, arrival))) !== 'lost';
  }

  private async startFanOut(arrival: Arrival, draft: AcceptedCallback, moment: SaveContext): Promise<boolean> {
    const state = this.ports.directory.isTenantRemoved(draft.accepted)
      ? { ...ended(draft.state, 'failed', moment, 'tenant_removed'), endpoints: [] }
      : { ...ended(draft.state, 'unrouted', moment), endpoints: this.subscribers(arrival.request) };
    const parent = await this.parts.saves.save(draft, state);
    if (parent) await this.goOn(arrival, parent, false);
    return parent !== undefined;
  }

  /** Gives its request to the stub that a cancel left. False if the stub has changed meanwhile. */
  private async fill(arrival: Arrival, stub: Callback, accepted: Accepted): Promise<boolean> {
    const { clock, directory, store } = this.ports;
    const { request, cause } = arrival;
    const moment = { cause, now: clock.now() };
    const draft = { ...draftState(accepted, moment.now), version: stub.state.version };
    const state = cancelledBeforeRequest(draft, stub.state, moment);
    if (request.endpoint === EVERY_ENDPOINT) state.endpoints = this.subscribers(request);
    else state.host = directory.route(request)?.host;

    const result = await store.fill(stub, accepted, state);
    if (result === 'retired') await sleep(clock, AWAIT_SWEEP_MS);
    if (result === 'saved') await this.goOn(arrival, { ...stub, accepted, state }, false);
    return result === 'saved';
  }

  private subscribers({ tenant, type }: Request): string[] {
    return this.ports.directory.subscribers(tenant, type);
  }

  /** Does what the stored callback's last save calls for, if this record is behind it. */
  private async goOn(arrival: Arrival, stored: AcceptedCallback, again: boolean): Promise<void> {
    const own = stored.state.cause === arrival.cause;
    if (own && isParent(stored.state)) return this.fanOut({ ...arrival, lane: stored.accepted.lane }, stored.state);
    arrival.saved();
    if (own) await this.parts.saves.followUp(stored, again);
  }

  private async fanOut(arrival: Arrival, parent: State): Promise<void> {
    const { fanOuts, workload } = this.parts;
    const { request } = arrival;
    const make = (endpoint: string, saved: () => void): Promise<void> => {
      const id = childId(request.id, endpoint);
      const key = keyOf(request.tenant, id);
      return this.arrive({ ...arrival, key, request: { ...request, id, endpoint }, parent, saved });
    };
    const { ended } = await fanOuts.start(parent.endpoints ?? [], request.body?.length ?? 0, make, arrival.saved);
    await workload.aside(ended);
  }
}
