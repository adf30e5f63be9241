import { Problem } from '../../api/problem.js';
import type { Audit, AuditEntry, AuditEvent } from '../../domain/access/audit.js';
import type { Principal } from '../../domain/access/principal.js';
import type { AuditFilter, AuditStore, NewAuditEntry } from '../../mongo/access/audit.js';
import type { Page, Paging } from '../../mongo/page.js';
import { withTimeout } from '../../runtime/with-timeout.js';

/** How long a call waits for a write that it can do without. After that the store goes on trying by itself. */
const OPTIONAL_WRITE_MS = 1000;

/**
 * Writes each entry ahead of its change, so that no crash can leave a change without one. A transaction could not do
 * this, as many changes go to Kafka. It has no decorators, so that the command line can use it without Nest.
 */
export class AuditService implements Audit {
  constructor(private readonly store: AuditStore) {}

  async record<Result>(principal: Principal, event: AuditEvent, change: () => Promise<Result>): Promise<Result> {
    const id = await this.store.add(entryOf(principal, event));
    return makeChange(change, (wasMade) => waitBriefly(this.settle(id, wasMade)));
  }

  /**
   * Like `record`, but if MongoDB is away the change is made anyway, and the entry waits in memory, where a crash loses
   * it. It is only for handing in requests, which must not depend on MongoDB.
   */
  async recordEventually<Result>(
    principal: Principal,
    event: AuditEvent,
    change: () => Promise<Result>,
  ): Promise<Result> {
    const added = this.store.addWhenPossible(entryOf(principal, event));
    await waitBriefly(added);
    return makeChange(change, (wasMade) => waitBriefly(added.then((id) => this.settle(id, wasMade))));
  }

  /** As `record`, for many changes in one write. `change` returns for each event whether its change was made. */
  async recordEach(principal: Principal, events: AuditEvent[], change: () => Promise<boolean[]>): Promise<boolean[]> {
    const ids = await this.store.addEach(events.map((event) => entryOf(principal, event)));
    const made = await change();
    await waitBriefly(this.store.confirm(...ids.filter((_, index) => made[index])));
    if (made.includes(false)) await waitBriefly(this.store.withdraw(...ids.filter((_, index) => !made[index])));
    return made;
  }

  list(filter: AuditFilter, paging: Paging): Promise<Page<AuditEntry>> {
    return this.store.search(filter, paging);
  }

  private settle(id: string, wasMade: boolean): Promise<void> {
    return wasMade ? this.store.confirm(id) : this.store.withdraw(id);
  }
}

function entryOf({ kind, name, tenant }: Principal, event: AuditEvent): NewAuditEntry {
  if (tenant !== undefined && tenant !== event.tenant) {
    throw new Problem(403, 'This session may change nothing but its own tenant');
  }
  return { ...event, at: Date.now(), actor: { kind, name } };
}

/** Calls `settle` only if it is known whether the change was made. */
async function makeChange<Result>(
  change: () => Promise<Result>,
  settle: (wasMade: boolean) => Promise<void>,
): Promise<Result> {
  let result: Result;
  try {
    result = await change();
  } catch (error) {
    if (error instanceof Problem && error.status < 500) await settle(false);
    throw error;
  }
  await settle(result !== false);
  return result;
}

/** The caller must hear what became of the change, even if MongoDB has gone away since. */
async function waitBriefly(write: Promise<unknown>): Promise<void> {
  await withTimeout(OPTIONAL_WRITE_MS, write).catch(() => undefined);
}
