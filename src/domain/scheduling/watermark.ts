/** A command that was on Kafka this long before an attempt fell due is applied before that attempt. */
const COMMAND_LEAD_MS = 2000;
/** These two keep a watermark small however many commands wait. Beyond them it is less exact, and never wrong. */
export const MOST_HOLDS_OF_A_TENANT = 100;
const MOST_HOLDS = 1000;

/** Commands that have been read and not yet applied. None of them was on Kafka before `time`. */
export interface Hold {
  tenant: string;
  /** The request that they are for. Without it, they may be for any of the tenant's. */
  id?: string;
  time: number;
}

/** Every command that was in the partition before `time` has been applied, but for those of `holds`. */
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
      own.length > MOST_HOLDS_OF_A_TENANT
        ? { tenant, time: own.reduce((min, it) => Math.min(min, it.time), time) }
        : own,
    )
    .sort((a, b) => a.time - b.time);
  return { partition, time: holds[MOST_HOLDS]?.time ?? time, holds: holds.slice(0, MOST_HOLDS) };
}

/** The watermarks of all partitions as one. A command may be in any of them, since producers' keys can disagree. */
export class CombinedWatermark {
  readonly time: number;
  /** The partition whose watermark is the oldest. */
  readonly slowest: string | undefined;
  /** By tenant, and then by request. No id stands for the whole tenant. */
  private readonly holds = new Map<string, Map<string | undefined, number>>();

  /** A watermark stays true for ever, so any instance's will do, and the latest of each partition is used. */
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

  /** Whether an attempt that was due at `dueAt` may start. Without `id`, holds on single requests are left out. */
  allows(dueAt: number, tenant: string, id?: string): boolean {
    const own = this.holds.get(tenant);
    const time = Math.min(this.time, own?.get(undefined) ?? Infinity, own?.get(id) ?? Infinity);
    return time >= dueAt - COMMAND_LEAD_MS;
  }
}
