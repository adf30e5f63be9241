import { EVERY_ENDPOINT } from '../../domain/callback/ids.js';
import type { Request } from '../../domain/callback/request.js';
import type { Directory } from '../../domain/ports.js';
import type { Workload } from '../pipeline/workload.js';

/** With this many of its callbacks still to be made, a tenant's next records wait in Kafka. */
const MOST_UNMADE = 2048;
/** Each callback stores the body again, so this bounds what one fan-out has on its way to MongoDB. */
const MOST_UNSAVED_BYTES = 16 * 2 ** 20;

/** One record can stand for thousands of callbacks. This makes them as there is room, so that memory stays flat. */
export class FanOuts {
  private readonly unmade = new Map<string, number>();

  constructor(
    private readonly directory: Pick<Directory, 'endpointCount'>,
    private readonly workload: Workload,
  ) {}

  isReadyFor(tenant: string): boolean {
    return (this.unmade.get(tenant) ?? 0) < MOST_UNMADE;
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
    const mostUnsaved = Math.max(1, MOST_UNSAVED_BYTES / bodyBytes);
    const unsaved = new Set(endpoints);
    const ends: Promise<void>[] = [];
    let onSaved: (() => void) | undefined;
    for (const endpoint of endpoints) {
      while (ends.length - (endpoints.length - unsaved.size) >= mostUnsaved) {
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
    const total = (this.unmade.get(tenant) ?? 0) + count;
    if (total > 0) this.unmade.set(tenant, total);
    else this.unmade.delete(tenant);
  }
}
