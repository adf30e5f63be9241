import type { Attempt, AttemptResult } from './callback/attempt.js';
import type { Accepted, AcceptedCallback, Callback, State } from './callback/callback.js';
import type { Disablement, PauseState } from './destination/disablement.js';
import type { HealthEvent } from './destination/health-event.js';
import type { Notices } from './destination/notices.js';
import type { Uptime } from './destination/uptime.js';
import type { DestinationHealth } from './destination/health.js';
import type { Input, Rejection } from './callback/input.js';
import type { Outcome } from './callback/outcome.js';
import type { ParkedTicket } from './scheduling/parked-ticket.js';
import type { Priority } from './callback/priority.js';
import type { Policy } from './policy/policy.js';
import type { Removal } from './tenant/removal.js';
import type { Request } from './callback/request.js';
import type { Route } from './destination/route.js';
import type { RecordPosition, RawRecord } from './callback/record.js';
import type { TicketDraft, Ticket } from './scheduling/ticket.js';
import type { Watermark } from './scheduling/watermark.js';

// The interfaces that the engine depends on. Each has a real implementation and one in the simulation. A call on a
// `Publisher` or a `Store` does not fail in an outage: it waits and retries, so each must be safe to repeat.

export interface Clock {
  now(): number;
  /** Runs `task` once `now()` has advanced by at least `ms`. Returns a function that cancels it. */
  after(ms: number, task: () => void): () => void;
  /** Returns a number from 0 up to, but not including, 1. */
  random(): number;
}

export type RecordKind = 'input' | 'ticket';

/** One assignment of a partition to this instance. */
export interface Assignment {
  readonly isRevoked: boolean;
}

/**
 * The Kafka readers hand each record to this. When the promise resolves, the record is finished and may be committed.
 */
export interface RecordHandler {
  /**
   * A tenant's records are handed over in each partition's order. `abandoned` says that the record was not handled,
   * because its partition was revoked or the instance is stopping, so it must not be committed.
   */
  input(input: Input, record: RawRecord, assignment: Assignment): Promise<void | 'abandoned'>;
  /** Called at the ticket's `wakeAt`, never before. */
  ticket(ticket: Ticket, position: RecordPosition): Promise<void>;
  /** How many more records of this kind the handler has room for. The number may be negative. */
  room(kind: RecordKind): number;
  /** False while the tenant's next request or command should wait for the work that its earlier ones have caused. */
  isReadyForInput(tenant: string): boolean;
  /** False while commands that may concern the ticket are still to be applied. */
  isReadyForTicket(ticket: Ticket): boolean;
}

export interface Publisher {
  ticket(draft: TicketDraft, priority?: Priority): Promise<void>;
  outcome(outcome: Outcome, traceparent?: string, priority?: Priority): Promise<void>;
  rejected(rejection: Rejection, source: RawRecord): Promise<void>;
  /** Tries once, since the topic need not exist. Returns whether the event was written. */
  health(event: HealthEvent): Promise<boolean>;
}

/**
 * `lost`: another save came first. `retired`: the callback's retention has ended, so it can't change and will soon be
 * deleted.
 */
export type SaveResult = 'saved' | 'lost' | 'retired';

export interface Store {
  /** Makes a callback's first save. Returns undefined if the key already exists. */
  insert(key: string, accepted: Accepted | undefined, state: State): Promise<Callback | undefined>;
  load(key: string, priority?: Priority): Promise<Callback | undefined>;
  body(callback: Callback): Promise<Buffer | undefined>;
  /** Replaces the state if it is still `callback.state`, and adds `attempt` to the log in the same write. */
  save(callback: Callback, next: State, attempt?: Attempt): Promise<SaveResult>;
  /** Saves like `save`, and also gives a stub its request. */
  fill(stub: Callback, accepted: Accepted, next: State): Promise<SaveResult>;
  /** Logs an attempt whose save lost to another save. It does not raise the version. */
  logAttempt(callback: Callback, attempt: Attempt): Promise<void>;
  /**
   * Makes a first claim visible to lists and the reconciler. Until then the claim is stored only in the request's
   * document.
   */
  expose(callback: Callback): Promise<void>;
  /** Clears `cause` if the stored version is still this one. It does not raise the version. */
  clearCause(callback: Callback): Promise<void>;
  /** Deletes a state that has outlived its request. */
  dropState(stateId: string): Promise<void>;
}

/** Keeps rejections for operators to see, and for when their records are read again. */
export interface Rejections {
  add(eventId: string, rejection: Rejection, position: RecordPosition): Promise<void>;
  /** Returns the rejections that are stored for the record at this position. */
  of(position: RecordPosition): Promise<Rejection[]>;
  /** Returns the highest offset of the partition that has a rejection, or -1 if none has. */
  lastOffset(topic: string, partition: number): Promise<number>;
}

/** The callback, and the round of it, whose turn it is in a lane. */
export interface LaneHolder {
  key: string;
  /** Empty if the callback took the lane before its first save. */
  stateId: string;
  round: number;
}

export interface LaneStore {
  holder(lane: string): Promise<LaneHolder | undefined>;
  /** Adds a callback's round to the lane's queue, if it is not there yet. It stays until `dequeue`, also as the holder. */
  enqueue(lane: string, offset: number, waiter: LaneHolder): Promise<void>;
  dequeue(waiter: LaneHolder): Promise<void>;
  /** Returns the one in the lane's queue that has the lowest offset. After a crash it may have ended already. */
  first(lane: string): Promise<LaneHolder | undefined>;
  /** Returns the highest offset in the lane's queue, or -1 if that is empty. */
  lastOffset(lane: string): Promise<number>;
  /** Gives the lane a holder if it has none. Returns whether it did. */
  create(lane: string, holder: LaneHolder): Promise<boolean>;
  /** Changes the holder only if it is still `from`. If `to` is undefined, the lane is left with no holder. */
  swap(lane: string, from: LaneHolder, to: LaneHolder | undefined): Promise<void>;
  /** As a `swap` to no holder, but quicker: a failover of the database can undo it, until a `create` has followed. */
  vacate(lane: string, from: LaneHolder): Promise<void>;
  /** Returns the names of the lanes that have a queue, in order. An empty page is the last. */
  names(after: string | undefined): Promise<string[]>;
}

/** The queries of the background jobs. Each call returns one page, and uses an index. */
export interface OpenCallbacks {
  /** Returns the callbacks that are not parked and were due before `before`, ordered by `dueAt` and `state`. */
  overdue(before: number, after: TicketDraft | undefined, limit: number): Promise<TicketDraft[]>;
  /** Returns a tenant's open callbacks, ordered by `state`. */
  ofTenant(
    tenant: string,
    after: string | undefined,
    limit: number,
  ): Promise<Pick<TicketDraft, 'callback' | 'state'>[]>;
}

export interface Addressee {
  tenant: string;
  endpoint?: string;
}

/** One instance's right to drain a destination's backlog. Two holders at once waste work, but do no harm. */
export interface Lease extends Addressee {
  destination: string;
  /** Distinguishes this lease from any other on the same backlog. */
  token: number;
  /** A counter that is raised whenever tickets are added, so that a backlog is not closed just as a ticket arrives. */
  additions: number;
  /** The previous lease was never released, so its holder may have left tickets half handled. */
  wasAbandoned: boolean;
  /** The backlog's first few tickets, which are all that a probe needs. */
  first: ParkedTicket[];
  /** Whether the backlog may have more tickets than those. */
  hasMore: boolean;
  /** The lowest `giveUpAtDownMs` among the backlog's tickets. */
  giveUpAtDownMs?: number;
}

/** Stores the parked tickets, as one backlog for each destination. A backlog is ordered by `parkedAt`. */
export interface Backlogs {
  /** Adding a ticket twice does no harm. A new backlog is due at its ticket's `parkedAt`. */
  add(ticket: ParkedTicket): Promise<void>;
  remove(ticket: ParkedTicket): Promise<void>;
  page(destination: string, after: ParkedTicket | undefined, limit: number): Promise<ParkedTicket[]>;
  /** Returns a destination's tickets whose `giveUpAtDownMs` is below `downMs`, lowest first. */
  givenUp(destination: string, downMs: number, limit: number): Promise<ParkedTicket[]>;
  /** Returns the tickets whose `expiresAt` has passed, whether or not they have a destination. */
  expired(now: number, limit: number): Promise<ParkedTicket[]>;

  /** Leases the backlogs that have been due for longest. Each is due again at `until`, unless it is renewed. */
  lease(now: number, until: number, limit: number): Promise<Lease[]>;
  /** Returns false if the lease has been lost. */
  renew(lease: Lease, until: number): Promise<boolean>;
  /**
   * Ends a lease, and makes the backlog due again at `dueAt`. If `isEmpty` is true and no ticket was added meanwhile,
   * the backlog is closed.
   */
  release(lease: Lease, dueAt: number, isEmpty: boolean): Promise<void>;
}

/** A destination's health as it is stored for all instances, with what an operator needs to recognise it. */
export interface StoredHealth extends Addressee {
  destination: string;
  host: string;
  health: DestinationHealth;
  notices?: Notices;
  /** A counter that is raised by every save. */
  revision: number;
}

export interface HealthStore {
  /** Returns undefined for a destination that has not failed within the retention. */
  load(destination: string): Promise<StoredHealth | undefined>;
  /** Saves only if the stored revision is the one before this one. */
  save(stored: StoredHealth): Promise<void>;
  /** Returns the destinations whose `nextReviewAt` is before `now`, longest due first. */
  dueForReview(now: number, limit: number): Promise<string[]>;
  withUnpublished(limit: number): Promise<StoredHealth[]>;
  countOpen(destination: string): Promise<number>;
}

export interface UptimeStore {
  load(): Promise<Uptime | undefined>;
  /** The last save wins. An outdated one only makes a gap longer. */
  save(uptime: Uptime): Promise<void>;
}

export interface Disabler {
  /** It is safe to repeat. Returns false if the endpoint was paused or removed first, and so is not disabled. */
  disable(endpoint: Addressee, disablement: Disablement): Promise<boolean>;
}

/** A pause of all sending. `by` is the name of the key or the person. */
export interface GlobalPause {
  since: number;
  by: string;
}

export interface Rates {
  /**
   * Books up to `count` evenly spaced slots of a rate that all instances share, at most a second ahead. Returns the
   * number of milliseconds from now to each slot.
   */
  take(key: string, ratePerSecond: number, count: number): Promise<number[]>;
}

/** Instances use this to tell each other how far the commands of their partitions have been applied. */
export interface WatermarkStore {
  /** Replaces what this instance published before. */
  publish(watermarks: Watermark[]): Promise<void>;
  /** Returns what each instance last published. */
  load(): Promise<Watermark[]>;
}

/** The partitions on which commands arrive. */
export interface CommandPartitions {
  /** Returns the names of all the partitions, whichever instance reads them. */
  names(): string[];
  /** Returns the watermarks of the partitions that this instance reads. */
  watermarks(): Watermark[];
  /**
   * Returns an object that stays the same for as long as this instance reads the partition without seeking back, or
   * undefined if this instance does not read the partition.
   */
  readingOf(topic: string, partition: number): object | undefined;
}

/** Looks up tenants and endpoints in memory. */
export interface Directory<R extends Route = Route> {
  /** Returns undefined if the request's endpoint does not exist. `url` is an operator's replacement for the address. */
  route(request: Request, url?: string): R | undefined;
  /** Returns the name of the endpoint's policy, or else of the tenant's. */
  policyOf(addressee: Addressee): string | undefined;
  subscribers(tenant: string, type: string | undefined): string[];
  endpointCount(tenant: string): number;
  /** While there is one, every addressee and every route counts as paused. */
  readonly globalPause: GlobalPause | undefined;
  isPaused(addressee: Addressee): boolean;
  /** Combines an endpoint's state with its tenant's. Returns undefined if the endpoint does not exist. */
  pauseStateOf(addressee: Addressee): PauseState | undefined;
  /** Whether the tenant has been removed since the request was written, even if its name has been registered again. */
  isTenantRemoved(accepted: Accepted): boolean;
  /** Returns, by tenant, the removals whose open callbacks may not all have been ended yet. */
  unsettledRemovals(): ReadonlyMap<string, Removal>;
  settleRemoval(tenant: string, removal: Removal): Promise<void>;
  /** Resolves once every change that was saved before the call is known here. Concurrent callers share one query. */
  catchUp(): Promise<void>;
}

export interface Delivery<R extends Route = Route> {
  route: R;
  /** The request, with its body loaded. */
  request: Request;
  policy: Policy;
  webhookId: string;
  /** The attempt's number, from 1 in each round. */
  attempt: number;
  /** The trace context of the request's record. Only tracing reads it. */
  traceparent?: string;
  /** Headers to send in addition to those of the request and the endpoint. */
  extraHeaders?: Record<string, string>;
}

export interface Sender<R extends Route = Route> {
  /** Makes one attempt. The promise never rejects, and resolves within the policy's time-out. */
  send(delivery: Delivery<R>): Promise<AttemptResult>;
}

/** The engine reports its work here, for logs and metrics. */
export interface Observer {
  /** `callback` is as the attempt left it; `latenessMs` is how long after it was due the attempt began. */
  attempted(callback: AcceptedCallback, attempt: Attempt, latenessMs: number): void;
  interrupted(callback: AcceptedCallback, detail: string): void;
  /** Called once for each outcome of a callback, even if the outcome is published more than once. */
  ended(outcome: Outcome): void;
  rejected(rejection: Rejection, position: RecordPosition): void;
  reconciled(count: number): void;
  /** Called for an unexpected exception. The engine tries the work again. */
  failed(error: unknown): void;
}
