import { requestIdOf } from '../callback/ids.js';

/** A command that was on Kafka this long before an attempt fell due is applied before that attempt. */
const COMMAND_LEAD_MS = 2000;
/**
 * These limits keep a watermark small however many commands wait. Beyond them it holds back more than it needs to, but
 * never too little.
 */
export const MAX_HOLDS_PER_TENANT = 100;
const MAX_HOLDS = 1000;

/** Stands for commands that have been read and not yet applied. None of them was on Kafka before `time`. */
export interface Hold {
  tenant: string;
  /** The callback or fan-out that the commands are for. If it is absent, they may be for any of the tenant's. */
  id?: string;
  time: number;
}

/** Every command that was in the partition before `time` has been applied, except for those listed in `holds`. */
export interface Watermark {
  partition: string;
  time: number;
  holds: Hold[];
}

export function watermarkOf(partition: string, time: number, unapplied: Iterable<Hold>): Watermark {
  const byTenant = new Map<string, Hold[]>();
  for (const hold of unapplied) {
    if (hold.time < time && !byTenant.get(hold.tenant)?.push(hold)) byTenant.set(hold.tenant, [hold]);
  }
  const holds = [...byTenant]
    .flatMap(([tenant, own]) =>
      own.length > MAX_HOLDS_PER_TENANT ? { tenant, time: own.reduce((min, it) => Math.min(min, it.time), time) } : own,
    )
    .sort((a, b) => a.time - b.time);
  return { partition, time: holds[MAX_HOLDS]?.time ?? time, holds: holds.slice(0, MAX_HOLDS) };
}

/**
 * Combines the watermarks of all partitions. A command may be in any partition, since producers can choose keys
 * differently.
 */
export class CombinedWatermark {
  readonly time: number;
  /** The partition whose watermark is the oldest. */
  readonly slowest: string | undefined;
  /** The times of the holds, by tenant and then by id. An undefined id stands for the whole tenant. */
  private readonly holds = new Map<string, Map<string | undefined, number>>();

  /**
   * A watermark never becomes false, so it does not matter which instance published it. The latest of each partition is
   * used.
   */
  constructor(partitions: string[], watermarks: Watermark[]) {
    const latest = new Map<string, Watermark>();
    for (const watermark of watermarks) {
      if (watermark.time >= (latest.get(watermark.partition)?.time ?? 0)) latest.set(watermark.partition, watermark);
    }
    const timeOf = (name: string): number => latest.get(name)?.time ?? 0;
    [this.slowest] = partitions.toSorted((a, b) => timeOf(a) - timeOf(b));
    this.time = this.slowest === undefined ? 0 : timeOf(this.slowest);
    for (const { tenant, id, time } of partitions.flatMap((name) => latest.get(name)?.holds ?? [])) {
      const own = this.holds.get(tenant) ?? new Map<string | undefined, number>();
      this.holds.set(tenant, own.set(id, Math.min(time, own.get(id) ?? time)));
    }
  }

  /** Whether an attempt that was due at `dueAt` may start. Without `id`, holds on single callbacks are ignored. */
  allows(dueAt: number, tenant: string, id?: string): boolean {
    const own = this.holds.get(tenant);
    // A command for a fan-out concerns each of its callbacks.
    const held = own ? [undefined, id, id && requestIdOf(id)].map((each) => own.get(each) ?? Infinity) : [];
    const time = Math.min(this.time, ...held);
    return time >= dueAt - COMMAND_LEAD_MS;
  }
}
