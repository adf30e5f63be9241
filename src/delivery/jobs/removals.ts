import { type Removal, REMOVAL_TICKET_VERSION } from '../../domain/tenant/removal.js';
import type { Ports } from '../ports.js';

export const REMOVALS_EVERY_MS = 500;
const PAGE = 2500;
/**
 * The pauses between passes. Several are needed: a worker that does not know of the removal yet can save a callback
 * that a pass has missed.
 */
const PAUSES_MS = [2000, 4000, 8000, 16_000, 32_000];
/** About what it takes to end one callback. A pass that came sooner would find the last one's callbacks still open. */
const MS_PER_CALLBACK = 0.5;

interface Progress {
  removedAt: number;
  passes: number;
  nextAt: number;
  /** The last state id that this pass has reached, and how many callbacks it has found. */
  after?: string;
  found: number;
}

/**
 * Gives each open callback of a removed tenant a ticket that ends it now, wherever it waits. Tickets spread that work
 * over all workers and carry it through crashes. They change no other callback, so it is safe to repeat.
 */
export class Removals {
  private readonly progress = new Map<string, Progress>();

  constructor(private readonly ports: Pick<Ports, 'clock' | 'directory' | 'publisher' | 'openCallbacks'>) {}

  /** One page for each removed tenant, so that a large one keeps no other waiting. One instance is enough. */
  async run(): Promise<void> {
    const unsettled = new Map(this.ports.directory.unsettledRemovals());
    for (const tenant of this.progress.keys()) if (!unsettled.has(tenant)) this.progress.delete(tenant);
    for (const [tenant, removal] of unsettled) await this.step(tenant, removal);
  }

  private async step(tenant: string, removal: Removal): Promise<void> {
    const { clock, directory, publisher, openCallbacks } = this.ports;
    let progress = this.progress.get(tenant);
    if (progress?.removedAt !== removal.at) progress = { removedAt: removal.at, passes: 0, nextAt: 0, found: 0 };
    if (clock.now() < progress.nextAt) return;

    const page = await openCallbacks.ofTenant(tenant, progress.after, PAGE);
    const version = REMOVAL_TICKET_VERSION;
    await Promise.all(page.map((open) => publisher.ticket({ ...open, version, tenant, dueAt: clock.now() })));
    const found = progress.found + page.length;
    if (page.length === PAGE) return void this.progress.set(tenant, { ...progress, found, after: page.at(-1)!.state });

    const pauseMs = PAUSES_MS[progress.passes];
    if (pauseMs === undefined) return directory.settleRemoval(tenant, removal);
    const nextAt = clock.now() + Math.max(pauseMs, found * MS_PER_CALLBACK);
    this.progress.set(tenant, { removedAt: removal.at, passes: progress.passes + 1, nextAt, found: 0 });
  }
}
