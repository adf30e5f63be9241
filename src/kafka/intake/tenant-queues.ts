import { FairQueue } from '../../runtime/fair-queue.js';
import { FairShare } from './fair-share.js';
import type { OffsetWindow } from './offset-window.js';
import type { Partition } from './partition.js';

/**
 * When the engine is full, a tenant with fewer than this many records in it may still add some, up to `RESERVED_ROOM`
 * in all. While the reading catches up, no tenant gets more than this, because finding other tenants' records comes
 * before working off a flood.
 */
const FEW_RECORDS = 128;
const RESERVED_ROOM = 512;
/**
 * The pause before tenants that were not ready are checked again grows with their number, as there can be thousands.
 */
const RECHECK_MS_FOR_EACH = 0.01;

/** A record that has been read, and is not finished. */
export interface Queued {
  tenant: string;
  /** How much of a buffer it takes. An ordinary record weighs 1. */
  weight: number;
  offset: number;
  owner: Partition;
  window: OffsetWindow;
}

/** The most weight that may wait in memory, and that the engine may have unfinished. */
export interface Bounds {
  queued: number;
  running: number;
}

/** A queue for each tenant. Hands their records to the engine round-robin, and keeps any one from filling it. */
export class TenantQueues<Item extends Queued> {
  readonly queued: FairShare;
  /** Records that the engine has not finished. */
  running = 0;
  private readonly inEngine: FairShare;
  private readonly queue = new FairQueue<string, Item>();
  private recheckAt = 0;
  private isCatchingUp = false;

  constructor(
    bounds: Bounds,
    private readonly engine: {
      room(): number;
      isReady(item: Item): boolean;
      handle(item: Item): Promise<void | 'abandoned'>;
    },
    private readonly signals: { ready: () => void; failed: (error: unknown) => void },
  ) {
    this.queued = new FairShare(bounds.queued);
    this.inEngine = new FairShare(bounds.running);
  }

  get size(): number {
    return this.queue.size;
  }

  push(item: Item): void {
    this.queued.add(item.tenant, item.weight);
    this.queue.push(item.tenant, item);
  }

  /** Gives the tenants that were not ready another chance. */
  recheck(now: number, isCatchingUp: boolean): void {
    this.isCatchingUp = isCatchingUp;
    if (now < this.recheckAt) return;
    this.recheckAt = now + Math.floor(this.queue.skippedOwners * RECHECK_MS_FOR_EACH);
    this.queue.restoreSkipped();
  }

  /** Hands over one record. False if none is ready. */
  step(): boolean {
    const item = this.queue.size > 0 && this.engine.room() > -RESERVED_ROOM && this.queue.shift(this.isReady);
    if (!item) return false;
    const { tenant, weight, owner, window, offset } = item;
    this.queued.add(tenant, -weight);
    if (owner.isRevoked) return true;

    this.running++;
    this.inEngine.add(tenant, weight);
    this.engine.handle(item).then((result) => {
      if (result !== 'abandoned') window.finish(offset);
      this.running--;
      this.inEngine.add(tenant, -weight);
      this.signals.ready();
    }, this.signals.failed);
    return true;
  }

  private readonly isReady = (item: Item): boolean => {
    if (item.owner.isRevoked) return true;
    const hasRoom = (!this.isCatchingUp && this.engine.room() > 0) || this.inEngine.of(item.tenant) < FEW_RECORDS;
    return hasRoom && this.inEngine.fit(item.tenant) === 'fits' && this.engine.isReady(item);
  };
}
