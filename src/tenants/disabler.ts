import type { Audit } from '../domain/access/audit.js';
import { changesBetween } from '../domain/access/changes.js';
import { systemPrincipal } from '../domain/access/principal.js';
import { type Disablement, disablingOf } from '../domain/destination/disablement.js';
import type { Addressee, Disabler } from '../domain/ports.js';
import { isoTime } from '../domain/text/iso-time.js';
import type { TenantStore } from '../mongo/tenants/store.js';

/** Writes a disablement into the endpoint's registration, and into the audit log. */
export class EndpointDisabler implements Disabler {
  constructor(
    private readonly store: TenantStore,
    private readonly audit: Audit,
  ) {}

  async disable({ tenant, endpoint }: Addressee, disabled: Disablement): Promise<boolean> {
    const { at, failingSince, ...why } = disabled;
    const shown = { paused: true, disabled: { ...why, failingSince: isoTime(failingSince) } };
    const changes = changesBetween<object>({ paused: false }, shown);
    const event = { action: 'endpoint.disable', tenant, target: endpoint, changes } as const;
    for (;;) {
      const old = await this.store.load({ tenant, endpoint });
      if (!old || old.removed || old.createdAt > at) return false;
      const disabling = disablingOf(old, disabled);
      if (disabling !== 'due') return disabling === 'done';
      const next = { ...old, paused: true, disabled, revision: old.revision + 1, updatedAt: Date.now() };
      if (await this.audit.record(systemPrincipal('health'), event, () => this.store.save(next))) return true;
    }
  }
}
