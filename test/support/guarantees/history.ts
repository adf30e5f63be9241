import type { Disablement } from '../../../src/domain/destination/disablement.js';
import type { HealthEvent } from '../../../src/domain/destination/health-event.js';
import type { HealthLimits } from '../../../src/domain/destination/notices.js';

/** A request or a command, as it was produced. */
export interface Produced {
  /** The record's timestamp, or a time just before it was sent. */
  at: number;
  /** If the record was behind an open transaction: when that transaction ended. */
  readableAt?: number;
  record: Record<string, any>;
  /** The reason, if the record is meant to be rejected. */
  rejected?: string;
  /** True for a command that went through the API, and so has no order relative to the others. */
  racing?: boolean;
  /** For a retry through the API: how its caller saw each callback, by id, and whether it made that a condition. */
  caller?: { saw: Record<string, { round: number; status: string }>; isConfirmed: boolean; includeDelivered: boolean };
}

/** A request as a receiver saw it. The test receiver's `requests` have this shape. */
export interface Seen {
  at: number;
  answeredAt?: number;
  status?: number;
  headers: Record<string, unknown>;
  text: string;
  /** Only a simulation knows these: which instance sent the request, to which destination and URL, and in which round. */
  instance?: string;
  destination?: string;
  host?: string;
  sentTo?: string;
  round?: number;
}

/**
 * Any fault excuses a delay. `crash`, `stall` and `mongodb` also excuse the repeat of an attempt that was in flight.
 * `restart` is anything that only moves partitions or offsets: SIGTERM, scaling, a rewind. `backlog` is a lack of
 * capacity. `lost-tickets` is a deleted tier or skipped offsets. `receiver` (the receiver is down) and `pause` concern
 * only one tenant, if one is named.
 */
export interface Fault {
  kind: 'crash' | 'stall' | 'restart' | 'backlog' | 'kafka' | 'mongodb' | 'lost-tickets' | 'receiver' | 'pause';
  from: number;
  /** When the failed part was back. */
  to: number;
  tenant?: string;
  /** A crash or a restart of every instance at once. */
  isTotal?: boolean;
  /** For a pause that callbackd itself began: the endpoint that it disabled, and why. */
  endpoint?: string;
  disabled?: Disablement;
}

/** Everything that went into callbackd and came out of it in one run. Times are epoch milliseconds. */
export interface History {
  /** In the order in which they were produced. */
  produced: Produced[];
  received: Seen[];
  outcomes: Record<string, any>[];
  faults?: Fault[];
  /**
   * For each tenant: its configured limits, the rate above which its receivers answer 429, the endpoints that a fan-out
   * reaches, when those moved, and when it was removed.
   */
  tenants?: Record<
    string,
    {
      ratePerSecond?: number;
      concurrency?: number;
      takesPerSecond?: number;
      endpoints?: string[];
      movedAt?: number;
      removedAt?: number;
    }
  >;
  /** The settings that notices go by, and the records of `callback.health`, repeats included. */
  health?: { limits: HealthLimits; events: HealthEvent[] };
  /** How many instances ran at once. It is needed only with `concurrency`. */
  instances?: number;
  /** `callbackd_reconciled_total`, if it was read. */
  reconciled?: number;
  /** When each record was handed to the engine, and when its offset was free to commit. */
  handled?: { from: number; to: number }[];
  /** How long anything may take on a healthy system. The default of 10 s allows for a loaded machine. */
  slackMs?: number;
  /** The most that any two clocks differ. */
  skewMs?: number;
}

export const slackOf = ({ slackMs = 10_000, skewMs = 0 }: History) => slackMs + skewMs;

/** Returns the faults of these kinds that overlap a span of time. */
export function during({ faults = [] }: History, from: number, to: number, ...kinds: Fault['kind'][]) {
  return faults.filter((fault) => kinds.includes(fault.kind) && fault.from <= to && fault.to >= from);
}

const RECOVERY_MS = 30_000;
const RECONCILED_WITHIN_MS = 100_000;
/** A receiver's recovery is noticed within 15 s, and a backlog of the size that these tests make is sent 5 s later. */
const RECEIVER_BACK_MS = 20_000;

/**
 * Returns by when something that is due at `dueAt` must have happened: at once, or soon after the faults that delayed
 * it.
 */
export function deadline(history: History, tenant: string, dueAt: number): number {
  const slack = slackOf(history);
  const faults = (history.faults ?? []).filter((fault) => (fault.tenant ?? tenant) === tenant);
  // The reconciler runs only while the system is healthy, so every later fault can put it off again.
  let needsReconciler = false;
  let latest = dueAt + slack;
  for (const { kind, from, to } of faults.toSorted((a, b) => a.from - b.from)) {
    if (from > latest) break;
    needsReconciler ||= kind === 'lost-tickets';
    // A breaker stays open until a probe is answered, and the first callback after an outage is that probe.
    const back = kind === 'receiver' ? Math.max(to, dueAt) + RECEIVER_BACK_MS : to + RECOVERY_MS;
    latest = Math.max(
      latest,
      (needsReconciler ? Math.max(to, dueAt) + RECONCILED_WITHIN_MS : back) + (history.skewMs ?? 0),
    );
  }
  return latest;
}

export const clock = (at: number) => new Date(at).toISOString().slice(8, -1);

export function groupBy<Item>(items: Iterable<Item>, nameOf: (item: Item) => unknown): Map<unknown, Item[]> {
  const groups = new Map<unknown, Item[]>();
  for (const item of items) {
    const name = nameOf(item);
    if (!groups.get(name)?.push(item)) groups.set(name, [item]);
  }
  return groups;
}
