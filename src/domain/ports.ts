import type { Attempt, AttemptResult } from './callback/attempt.js';
import type { Accepted, AcceptedCallback, Callback, State } from './callback/callback.js';
import type { DestinationHealth } from './destination/health.js';
import type { Input, Rejection } from './callback/input.js';
import type { Outcome } from './callback/outcome.js';
import type { ParkedTicket } from './scheduling/parked-ticket.js';
import type { Policy } from './policy/policy.js';
import type { Removal } from './tenant/removal.js';
import type { Request } from './callback/request.js';
import type { Route } from './destination/route.js';
import type { RecordPosition, RawRecord } from './callback/record.js';
import type { TicketDraft, Ticket } from './scheduling/ticket.js';
import type { Watermark } from './scheduling/watermark.js';

// What the engine is handed. Each has a real implementation and one in the simulation.
// No call on a Log or a Store fails for an outage: it waits, and is safe to have been repeated.

export interface Clock {
  now(): number;
  /** Runs `task` once `now()` has advanced by at least `ms`. Returns a way to cancel it. */
  after(ms: number, task: () => void): () => void;
  /** In [0, 1). */
  random(): number;
}

export type RecordKind = 'input' | 'ticket';

/** What reads the log hands each record to this. The record is finished, and may be committed, when the promise resolves. */
export interface RecordHandler {
  /** A tenant's records are handed over in each partition's order. */
  input(input: Input, source: RawRecord): Promise<void>;
  /** Called at the ticket's `wakeAt`, never before. */
  ticket(ticket: Ticket, place: RecordPosition): Promise<void>;
  /** How many more of this kind it has room for. It may be negative. */
  room(kind: RecordKind): number;
  /** False while the tenant's next request or command should wait for the work that its earlier ones have caused. */
  isReadyForInput(tenant: string): boolean;
  /** False while commands that may concern the ticket are still to be applied. */
  isReadyForTicket(ticket: Ticket): boolean;
}

export interface Publisher {
  ticket(draft: TicketDraft): Promise<void>;
  outcome(outcome: Outcome, traceparent?: string, canWait?: boolean): Promise<void>;
  rejected(rejection: Rejection, source: RawRecord): Promise<void>;
}

/** `retired`: the callback's retention has run out, so it can't change and will soon be swept. */
export type SaveResult = 'saved' | 'lost' | 'retired';

export interface Store {
  /** The first save. Returns nothing if the key is taken. */
  insert(key: string, accepted: Accepted | undefined, state: State): Promise<Callback | undefined>;
  load(key: string): Promise<Callback | undefined>;
  body(callback: Callback): Promise<Buffer | undefined>;
  /** Replaces the state if it is still `callback.state`, adding `attempt` to the log with it. */
  save(callback: Callback, next: State, attempt?: Attempt): Promise<SaveResult>;
  /** A save that also gives a stub its request. */
  fill(stub: Callback, accepted: Accepted, next: State): Promise<SaveResult>;
  /** Logs an attempt whose save lost. Raises no version. */
  logAttempt(callback: Callback, attempt: Attempt): Promise<void>;
  /** Lets lists and the reconciler see a first claim, which is otherwise stored with its request alone. */
  expose(callback: Callback): Promise<void>;
  /** Clears `cause` if the version is still this one. Raises no version. */
  clearCause(callback: Callback): Promise<void>;
  /** Deletes a state that has outlived its request. */
  dropState(stateId: string): Promise<void>;
}

/** Keeps rejections for operators to see, and for when their records are read again. */
export interface Rejections {
  add(eventId: string, rejection: Rejection, place: RecordPosition): Promise<void>;
  /** What this very record has been rejected with. */
  of(place: RecordPosition): Promise<Rejection[]>;
  /** The highest offset of the partition that has a rejection, or -1. */
  lastOffset(topic: string, partition: number): Promise<number>;
}

/** The callback, and the round of it, whose turn it is in a lane. */
export interface LaneHolder {
  key: string;
  stateId: string;
  round: number;
}

export interface LaneStore {
  holder(lane: string): Promise<LaneHolder | undefined>;
  /** The lane's open callback with the lowest offset. */
  first(lane: string): Promise<LaneHolder | undefined>;
  /** The highest offset among its open callbacks, or -1. */
  lastOffset(lane: string): Promise<number>;
  /** Does nothing unless the holder is still `from`. No holder stands for no lane. */
  swap(lane: string, from: LaneHolder | undefined, to: LaneHolder | undefined): Promise<void>;
}

/** What the background jobs look for. Each call returns one page, from an index. */
export interface OpenCallbacks {
  /** Those that are not parked and were due before `before`, in the order of `dueAt` and `state`. */
  overdue(before: number, after: TicketDraft | undefined, limit: number): Promise<TicketDraft[]>;
  /** The names of the lanes with an open callback, in order. An empty page is the last. */
  lanes(after: string | undefined): Promise<string[]>;
  /** A tenant's, in the order of `state`. */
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

/** One instance's right to work off a destination's backlog. Two holders at once waste work, and do no harm. */
export interface Lease extends Addressee {
  destination: string;
  /** Tells this lease from any other on the backlog. */
  token: number;
  /** Raised whenever tickets are added, so that a backlog is not closed just as one arrives. */
  additions: number;
  /** The lease before this one was never ended, so tickets may have been left half handled. */
  wasAbandoned: boolean;
  /** The backlog's first few tickets, which is all that a probe needs. */
  first: ParkedTicket[];
  /** Whether there may be more than those. */
  hasMore: boolean;
  /** The lowest `giveUpAtDownMs` among its tickets. */
  giveUpAtDownMs?: number;
}

/** The parked tickets, as one backlog for each destination. A backlog is in the order of `parkedAt`. */
export interface Backlogs {
  /** Adding a ticket twice does no harm. A new backlog is due at its ticket's `parkedAt`. */
  add(ticket: ParkedTicket): Promise<void>;
  remove(ticket: ParkedTicket): Promise<void>;
  page(destination: string, after: ParkedTicket | undefined, limit: number): Promise<ParkedTicket[]>;
  /** A destination's tickets whose `giveUpAtDownMs` is below `downMs`, lowest first. */
  givenUp(destination: string, downMs: number, limit: number): Promise<ParkedTicket[]>;
  /** Tickets of any destination or none whose `expiresAt` has come. */
  expired(now: number, limit: number): Promise<ParkedTicket[]>;

  /** Leases the backlogs that have been due for longest. Each is due again at `until`, unless it is renewed. */
  lease(now: number, until: number, limit: number): Promise<Lease[]>;
  /** False if the lease has been lost. */
  renew(lease: Lease, until: number): Promise<boolean>;
  /** Ends a lease. The backlog is due again at `dueAt`. If `isEmpty`, and nothing was added meanwhile, it is closed. */
  release(lease: Lease, dueAt: number, isEmpty: boolean): Promise<void>;
}

/** A destination's health as it is stored for all instances, with what an operator needs to recognise it. */
export interface StoredHealth extends Addressee {
  destination: string;
  host: string;
  health: DestinationHealth;
  /** Raised by every save. */
  revision: number;
}

export interface HealthStore {
  /** Nothing for a destination that has not failed within the retention. */
  load(destination: string): Promise<StoredHealth | undefined>;
  /** Does nothing unless the stored revision is the one before. */
  save(stored: StoredHealth): Promise<void>;
}

export interface Rates {
  /**
   * Takes up to `count` of the evenly spaced slots of a rate that all instances share, none more than a second ahead.
   * Returns how many milliseconds from now each is.
   */
  take(key: string, ratePerSecond: number, count: number): Promise<number[]>;
}

/** Where instances tell each other how far the commands of their partitions have been applied. */
export interface WatermarkStore {
  /** Replaces what this instance published before. */
  publish(watermarks: Watermark[]): Promise<void>;
  /** What every instance last published. */
  load(): Promise<Watermark[]>;
}

/** The partitions that commands come in on. */
export interface CommandPartitions {
  /** All of them, whoever reads them. */
  names(): string[];
  /** Of those that this instance reads. */
  watermarks(): Watermark[];
  /** The same object for as long as this instance reads the partition without going back. Nothing if it does not read it. */
  readingOf(topic: string, partition: number): object | undefined;
}

/** Tenants and endpoints, from memory. */
export interface Directory<R extends Route = Route> {
  /** Nothing if the request's endpoint does not exist. `url` is an operator's replacement for the address. */
  route(request: Request, url?: string): R | undefined;
  /** The endpoint's policy name, else the tenant's. */
  policyOf(addressee: Addressee): string | undefined;
  subscribers(tenant: string, type: string | undefined): string[];
  endpointCount(tenant: string): number;
  isPaused(addressee: Addressee): boolean;
  /** Whether its tenant has been removed since the request was written, even if the name is registered again. */
  isTenantRemoved(accepted: Accepted): boolean;
  /** By tenant. */
  unsettledRemovals(): ReadonlyMap<string, Removal>;
  settleRemoval(tenant: string, removal: Removal): Promise<void>;
  /** Resolves once every change saved before the call is known here. Callers share one query. */
  catchUp(): Promise<void>;
}

export interface Delivery<R extends Route = Route> {
  route: R;
  /** With its body. */
  request: Request;
  policy: Policy;
  webhookId: string;
  /** From 1 in each round. */
  attempt: number;
  /** Of the record behind the callback. Only tracing reads it. */
  traceparent?: string;
  /** Sent besides the request's and the endpoint's own. */
  extraHeaders?: Record<string, string>;
}

export interface Sender<R extends Route = Route> {
  /** One attempt. Never rejects, and resolves within the policy's time-out. */
  send(delivery: Delivery<R>): Promise<AttemptResult>;
}

/** Where logs and metrics hear of the engine's work. */
export interface Observer {
  /** `callback` is as the attempt left it; `latenessMs` is how long after it was due the attempt began. */
  attempted(callback: AcceptedCallback, attempt: Attempt, latenessMs: number): void;
  interrupted(callback: AcceptedCallback, detail: string): void;
  /** Once for each outcome of a callback, not each time it is published. */
  ended(outcome: Outcome): void;
  rejected(rejection: Rejection, place: RecordPosition): void;
  reconciled(count: number): void;
  /** Something threw that should not have. The work is tried again. */
  failed(error: unknown): void;
}
