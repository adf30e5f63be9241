import { Inject, Injectable } from '@nestjs/common';
import { KeyedMutex } from '../../delivery/pipeline/keyed-mutex.js';
import { MINUTE } from '../../domain/text/duration.js';
import { type PortalLease, PortalUsageStore } from '../../mongo/access/portal-usage.js';
import { CallRates } from './call-rates.js';
import { PortalRefusal } from './refusal.js';

/** For each tenant, however many sessions it has. docs/portal.md states them. */
export const LIMITS = { endpoints: 20, callsPerSecond: 20, burst: 60, testsPerMinute: 10 };

/** Longer than the work under a lease takes. It matters only if an instance dies while it holds one. */
const LEASE_MS = 2 * MINUTE;
const MAX_QUEUED = 20;

/** Keeps one tenant's use of the portal from costing delivery, or another tenant, anything. */
@Injectable()
export class PortalLimits {
  private readonly rates = new CallRates(LIMITS.callsPerSecond, LIMITS.burst);
  private readonly queues = new KeyedMutex();

  constructor(@Inject(PortalUsageStore) private readonly usage: PortalUsageStore) {}

  /** This one is counted by each instance alone, so that a refusal costs no query. */
  countCall(tenant: string): void {
    if (!this.rates.take(tenant, performance.now())) throw tooManyCalls();
  }

  async countTest(tenant: string): Promise<void> {
    if (await this.usage.countTest(tenant, LIMITS.testsPerMinute, Date.now())) return;
    throw new PortalRefusal(
      'too_many_tests',
      `The limit is ${LIMITS.testsPerMinute} tests a minute; try again later`,
      60,
    );
  }

  /** Runs a tenant's work of one kind in turn on this instance, so that its slow queries take one connection. */
  async inTurn<Result>(
    tenant: string,
    kind: 'search' | 'retry' | 'endpoints',
    work: () => Promise<Result>,
  ): Promise<Result> {
    const key = `${kind} ${tenant}`;
    if (this.queues.waiterCount(key) >= MAX_QUEUED) throw tooManyCalls();
    const lock = this.queues.lock([key]);
    await lock.acquired;
    return work().finally(lock.release);
  }

  /** Runs `work` while no other instance runs such work for the tenant. If one does, it throws `busy`. */
  async leased<Result>(
    tenant: string,
    lease: PortalLease,
    work: () => Promise<Result>,
    busy = tooManyCalls(),
  ): Promise<Result> {
    const until = Date.now() + LEASE_MS;
    if (!(await this.usage.takeLease(tenant, lease, Date.now(), until))) throw busy;
    // A lease that can't be released lapses, and the caller must still hear what became of the work.
    return work().finally(() => this.usage.releaseLease(tenant, lease, until).catch(() => undefined));
  }
}

function tooManyCalls(): PortalRefusal {
  return new PortalRefusal('too_many_calls', 'These are too many calls at once; try again in a second', 1);
}
