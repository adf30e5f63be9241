import type { Clock } from '../../domain/ports.js';

/** The longest that a request waits in memory for the callback before it. After that it is parked. */
const MAX_WAIT_MS = 1000;
/** A lane that moves at least this fast is sent about as fast as it could be parked. */
const FAST_PACE_MS = 50;
/** A slower lane's requests are parked if the last of them would otherwise hold its offset for longer than this. */
const MAX_QUEUE_MS = 10_000;
/** Low, so that one pause of this process does not park a fast lane's whole backlog. */
const SMOOTHING = 0.05;

interface Holder {
  key: string;
  /** The average time that the lane's requests have waited for the one before them. */
  paceMs: number;
  onDone?: () => void;
}

/**
 * The callbacks that took an empty lane on this instance, and are still making their first attempt. The lane's next
 * request waits for that attempt, because it can then be sent without being parked, which costs a third as much.
 */
export class RunningHolders {
  private readonly byLane = new Map<string, Holder>();

  constructor(private readonly clock: Clock) {}

  add(lane: string, key: string, paceMs: number): void {
    this.byLane.set(lane, { key, paceMs });
  }

  has(lane: string, key: string): boolean {
    return this.byLane.get(lane)?.key === key;
  }

  /** Whether the lane's next request has been waiting for its running holder. */
  isAwaited(lane: string): boolean {
    return this.byLane.get(lane)?.onDone !== undefined;
  }

  remove(lane: string, key: string): void {
    const holder = this.byLane.get(lane);
    if (holder?.key !== key) return;
    this.byLane.delete(lane);
    holder.onDone?.();
  }

  /**
   * Waits for the lane's running holder, and resolves with the lane's new pace. Returns undefined if there is none, or
   * if waiting is not worth it. `queued` is how many of the lane's requests are in memory, this one included.
   */
  wait(lane: string, queued: number): Promise<number> | undefined {
    const { clock } = this;
    const holder = this.byLane.get(lane);
    if (!holder || (holder.paceMs > FAST_PACE_MS && holder.paceMs * queued > MAX_QUEUE_MS)) return undefined;
    const startedAt = clock.now();
    return new Promise((resolve) => {
      const cancel = clock.after(MAX_WAIT_MS, () => {
        holder.paceMs = Infinity;
        resolve(MAX_WAIT_MS);
      });
      holder.onDone = () => {
        cancel();
        resolve(holder.paceMs + SMOOTHING * (clock.now() - startedAt - holder.paceMs));
      };
    });
  }
}
