import { EVERY_ENDPOINT } from '../../domain/callback/ids.js';
import type { Request } from '../../domain/callback/request.js';
import type { Directory } from '../../domain/ports.js';
import type { Workload } from '../pipeline/workload.js';

/** While this many of a tenant's callbacks are still to be created, its next records wait in Kafka. */
const MAX_PENDING_CALLBACKS = 2048;
/** Each callback stores the body again, so this bounds what one fan-out has on its way to MongoDB. */
const MAX_UNSAVED_BYTES = 16 * 2 ** 20;

/**
 * A request to all of a tenant's endpoints can cause thousands of callbacks. This creates them gradually, so that
 * memory stays flat.
 */
export class FanOuts {
  private readonly pending = new Map<string, number>();

  constructor(
    private readonly directory: Pick<Directory, 'endpointCount'>,
    private readonly workload: Workload,
  ) {}

  isReadyFor(tenant: string): boolean {
    return (this.pending.get(tenant) ?? 0) < MAX_PENDING_CALLBACKS;
  }

  /** Counts the callbacks that a request may cause, until the function that it returns is called. */
  expect({ tenant, endpoint }: Request): (() => void) | undefined {
    if (endpoint !== EVERY_ENDPOINT) return undefined;
    let count = this.directory.endpointCount(tenant);
    this.add(tenant, count);
    return () => {
      this.add(tenant, -count);
      count = 0;
    };
  }

  /**
   * Runs `task` for each endpoint, and calls `allSaved` once each task has called its `saved`.
   * Resolves when all have started, with a promise of their end.
   */
  async start(
    endpoints: string[],
    bodyBytes: number,
    task: (endpoint: string, saved: () => void) => Promise<void>,
    allSaved: () => void,
  ): Promise<{ ended: Promise<unknown> }> {
    const maxUnsaved = Math.max(1, MAX_UNSAVED_BYTES / bodyBytes);
    const unsaved = new Set(endpoints);
    const ends: Promise<void>[] = [];
    let onSaved: (() => void) | undefined;
    for (const endpoint of endpoints) {
      while (ends.length - (endpoints.length - unsaved.size) >= maxUnsaved) {
        await new Promise<void>((resolve) => (onSaved = resolve));
      }
      const saved = (): void => {
        if (unsaved.delete(endpoint) && unsaved.size === 0) allSaved();
        onSaved?.();
      };
      ends.push((await this.workload.start(() => task(endpoint, saved).then(saved))).ended);
    }
    return { ended: Promise.all(ends) };
  }

  private add(tenant: string, count: number): void {
    const total = (this.pending.get(tenant) ?? 0) + count;
    if (total > 0) this.pending.set(tenant, total);
    else this.pending.delete(tenant);
  }
}
