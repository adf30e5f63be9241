/** A request or a command, as its JSON had it. */
export interface Produced {
  /** Its timestamp, or a time just before it was sent. */
  at: number;
  /** If it was behind an open transaction: when that ended. */
  readableAt?: number;
  record: Record<string, any>;
  /** The reason, if the record is meant to be rejected. */
  rejected?: string;
  /** A command that went through the API, and so in no order with the others. */
  racing?: boolean;
}

/** A request as a receiver saw it. The test receiver's `requests` fit. */
export interface Seen {
  at: number;
  answeredAt?: number;
  status?: number;
  headers: Record<string, unknown>;
  text: string;
  /** What only a simulation knows: who sent it, to which destination, and in which round. */
  instance?: string;
  destination?: string;
  round?: number;
}

/**
 * Any fault excuses a delay. `crash`, `stall` and `mongodb` also excuse repeating an attempt that they caught in flight.
 * `restart` is whatever only moves partitions or offsets: SIGTERM, scaling, a rewind. `backlog` is a lack of room.
 * `lost-tickets` is a deleted tier
 * or skipped offsets. `receiver` (it is down) and `pause` concern one tenant, if one is named.
 */
export interface Fault {
  kind: 'crash' | 'stall' | 'restart' | 'backlog' | 'kafka' | 'mongodb' | 'lost-tickets' | 'receiver' | 'pause';
  from: number;
  /** When what had failed was back. */
  to: number;
  tenant?: string;
}

/** What went in and what came out. Times are epoch milliseconds. */
export interface History {
  /** In the order of producing. */
  produced: Produced[];
  received: Seen[];
  outcomes: Record<string, any>[];
  faults?: Fault[];
  /**
   * Configured limits, the quota beyond which its receivers answer 429, the endpoints that a fan-out reaches,
   * and when it was removed.
   */
  tenants?: Record<
    string,
    { ratePerSecond?: number; concurrency?: number; takesPerSecond?: number; endpoints?: string[]; removedAt?: number }
  >;
  /** How many ran at once. Needed only with `concurrency`. */
  instances?: number;
  /** `callbackd_reconciled_total`, if it was read. */
  reconciled?: number;
  /** When each record was handed to the engine, and when its offset was free to commit. */
  handled?: { from: number; to: number }[];
  /** How long anything may take on a healthy system: 10 s, for a loaded machine. */
  slackMs?: number;
  /** How far any two clocks differ. */
  skewMs?: number;
}

export const slackOf = ({ slackMs = 10_000, skewMs = 0 }: History) => slackMs + skewMs;

/** The faults of these kinds that touch a span of time. */
export function during({ faults = [] }: History, from: number, to: number, ...kinds: Fault['kind'][]) {
  return faults.filter((fault) => kinds.includes(fault.kind) && fault.from <= to && fault.to >= from);
}

const RECOVERY_MS = 30_000;
const MENDED_WITHIN_MS = 100_000;
/** A receiver's return is noticed within 15 s, and a backlog of the size that is judged here is out 5 s later. */
const RECEIVER_BACK_MS = 20_000;

/** When something that is due at `dueAt` must have happened: at once, or soon after the faults that were in its way. */
export function deadline(history: History, tenant: string, dueAt: number): number {
  const slack = slackOf(history);
  const faults = (history.faults ?? []).filter((fault) => (fault.tenant ?? tenant) === tenant);
  // The reconciler waits for calm, so every later fault can put it off again.
  let mending = false;
  let latest = dueAt + slack;
  for (const { kind, from, to } of faults.toSorted((a, b) => a.from - b.from)) {
    if (from > latest) break;
    mending ||= kind === 'lost-tickets';
    // A breaker stays open until a probe is answered, and the first callback after an outage is that probe.
    const back = kind === 'receiver' ? Math.max(to, dueAt) + RECEIVER_BACK_MS : to + RECOVERY_MS;
    latest = Math.max(latest, (mending ? Math.max(to, dueAt) + MENDED_WITHIN_MS : back) + (history.skewMs ?? 0));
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
