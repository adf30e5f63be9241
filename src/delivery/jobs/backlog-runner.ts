import type { Lease } from '../../domain/ports.js';
import { BacklogDrain, type DrainDependencies } from './backlog-drain.js';
import type { Ports } from '../ports.js';

/** After a crash, other instances take over its backlogs within this time. */
const LEASE_MS = 15_000;
const RENEW_AFTER_MS = 5000;
const MAX_DRAINS = 2048;
/** While there are that many, a drain gives way to the other backlogs after this long. */
const FAIR_SHARE_MS = 30_000;
const PAGE = 512;

interface Running {
  drain: BacklogDrain;
  lease: Lease;
  leasedAt: number;
  renewedAt: number;
  ended: Promise<void>;
}

/** Leases and drains the backlogs that are due, and ends parked callbacks at their `expiresAt`. */
export class BacklogRunner {
  private readonly running = new Set<Running>();
  private isStopped = false;

  constructor(
    private readonly ports: Ports,
    private readonly parts: DrainDependencies,
  ) {}

  /** Call it every second, on every instance. */
  async leaseDue(): Promise<void> {
    const { backlogs, clock } = this.ports;
    await Promise.all(Array.from(this.running, (running) => this.renew(running)));
    while (!this.isStopped && this.running.size < MAX_DRAINS) {
      const now = clock.now();
      const limit = Math.min(PAGE, MAX_DRAINS - this.running.size);
      const leases = await backlogs.lease(now, now + LEASE_MS, limit);
      for (const lease of leases) this.start(lease, now);
      if (leases.length < limit) return;
    }
  }

  /** Call it every second. One instance is enough. */
  async endExpired(): Promise<void> {
    const { backlogs, clock } = this.ports;
    const { tickets, workload } = this.parts;
    for (let count = PAGE; count === PAGE && !this.isStopped;) {
      const now = clock.now();
      const page = await backlogs.expired(now, PAGE);
      await workload.runAll(page, (ticket) => tickets.fromBacklog(ticket, now, { purpose: 'check' }));
      count = page.length;
    }
  }

  /** Resolves once every lease has been given back. */
  async stop(): Promise<void> {
    this.isStopped = true;
    for (const { drain } of this.running) drain.isStopped = true;
    await Promise.all(Array.from(this.running, ({ ended }) => ended));
  }

  private start(lease: Lease, now: number): void {
    const { backlogs, observer } = this.ports;
    const drain = new BacklogDrain(this.ports, this.parts, lease);
    drain.isStopped = this.isStopped;
    const ended = drain
      .run()
      .then(({ dueAt, isEmpty }) => backlogs.release(lease, dueAt, isEmpty))
      // The lease then runs out by itself.
      .catch((error: unknown) => observer.failed(error))
      .finally(() => this.running.delete(running));
    const running: Running = { drain, lease, leasedAt: now, renewedAt: now, ended };
    this.running.add(running);
  }

  private async renew(running: Running): Promise<void> {
    const { drain, lease, leasedAt, renewedAt } = running;
    const now = this.ports.clock.now();
    if (this.running.size >= MAX_DRAINS && now - leasedAt > FAIR_SHARE_MS) drain.isStopped = true;
    if (now - renewedAt < RENEW_AFTER_MS) return;
    running.renewedAt = now;
    if (!(await this.ports.backlogs.renew(lease, now + LEASE_MS))) drain.isStopped = true;
  }
}
