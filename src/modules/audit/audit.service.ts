import { Problem } from '../../api/problem.js';
import type { Audit, AuditEntry, AuditEvent } from '../../domain/access/audit.js';
import type { Principal } from '../../domain/access/principal.js';
import type { AuditFilter, AuditStore } from '../../mongo/collections/audit.js';
import type { Page, Paging } from '../../mongo/page.js';
import { withTimeout } from '../../runtime/with-timeout.js';

/** How long a call waits for its entry to be confirmed or withdrawn. After that the store goes on trying by itself. */
const SETTLE_WITHIN_MS = 2000;

/**
 * Writes each entry ahead of its change, so that no crash can leave a change without one. A transaction could not do
 * this, as many changes go to Kafka. It has no decorators, so that the command line can use it without Nest.
 */
export class AuditService implements Audit {
  constructor(private readonly store: AuditStore) {}

  async record<Result>(principal: Principal, event: AuditEvent, change: () => Promise<Result>): Promise<Result> {
    const id = await this.store.add(entryOf(principal, event));
    let result: Result;
    try {
      result = await change();
    } catch (error) {
      if (error instanceof Problem && error.status < 500) await settled(this.store.withdraw(id));
      throw error;
    }
    await settled(result === false ? this.store.withdraw(id) : this.store.confirm(id));
    return result;
  }

  /** As `record`, for many changes in one write. `change` returns for each event whether its change was made. */
  async recordEach(principal: Principal, events: AuditEvent[], change: () => Promise<boolean[]>): Promise<boolean[]> {
    const ids = await this.store.addEach(events.map((event) => entryOf(principal, event)));
    const made = await change();
    await settled(this.store.confirm(...ids.filter((_, index) => made[index])));
    if (made.includes(false)) await settled(this.store.withdraw(...ids.filter((_, index) => !made[index])));
    return made;
  }

  list(filter: AuditFilter, paging: Paging): Promise<Page<AuditEntry>> {
    return this.store.search(filter, paging);
  }
}

function entryOf({ kind, name, tenant }: Principal, event: AuditEvent): Omit<AuditEntry, 'id'> {
  if (tenant !== undefined && tenant !== event.tenant) {
    throw new Problem(403, 'This session may change nothing but its own tenant');
  }
  return { ...event, at: Date.now(), actor: { kind, name }, confirmed: false };
}

/** The caller must hear what became of the change, even if MongoDB has gone away since. */
function settled(write: Promise<void>): Promise<void> {
  return withTimeout(SETTLE_WITHIN_MS, write).catch(() => undefined);
}
