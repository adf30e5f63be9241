import { Inject, Injectable } from '@nestjs/common';
import type { Policies } from '../../domain/policy/policy.js';
import type { Addressee } from '../../domain/ports.js';
import type { Registration } from '../../domain/tenant/registration.js';
import { Cluster } from '../../kafka/cluster.js';
import { fullName, REQUESTED } from '../../kafka/topic-plan.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import { MongoBacklogs } from '../../mongo/collections/backlogs.js';
import { MongoHealth } from '../../mongo/collections/destination-health.js';
import type { Page } from '../../mongo/page.js';
import { type Listing, TenantStore } from '../../mongo/tenants/store.js';
import type { Change } from '../../tenants/changes/schema.js';
import { TenantDirectory } from '../../tenants/directory.js';
import { InvalidSetting } from '../../tenants/changes/invalid-setting.js';
import { Registrar } from '../../tenants/registrar.js';
import { Vault } from '../../tenants/vault.js';
import { Problem } from '../../api/problem.js';
import { POLICIES } from '../infrastructure/config.module.js';
import { registrationEvent } from '../../tenants/audit-event.js';
import type { Principal } from '../../domain/access/principal.js';
import { AuditService } from '../audit/audit.service.js';

const CATCH_UP_MS = 2000;
const END_OFFSETS_WITHIN_MS = 2000;

/** Reads and changes tenants and endpoints. An `Addressee` names a tenant, or one of its endpoints. */
@Injectable()
export class TenantsService {
  private readonly registrar: Registrar;

  constructor(
    @Inject(TenantStore) private readonly store: TenantStore,
    @Inject(Cluster) private readonly cluster: Cluster,
    @Inject(TenantDirectory) private readonly directory: TenantDirectory,
    @Inject(MongoBacklogs) private readonly backlogs: MongoBacklogs,
    @Inject(MongoHealth) private readonly health: MongoHealth,
    @Inject(AuditService) private readonly audit: AuditService,
    @Inject(Vault) private readonly vault: Vault,
    @Inject(POLICIES) policies: Policies,
  ) {
    this.registrar = new Registrar(store, vault, policies, audit);
  }

  list(listing: Listing): Promise<Page<Registration>> {
    return this.store.tenants(listing);
  }

  listEndpoints(tenant: string, listing: Listing): Promise<Page<Registration>> {
    return this.store.endpoints(tenant, listing);
  }

  async get(addressee: Addressee): Promise<Registration> {
    return (await this.registrar.get(addressee)) ?? throwNotFound(addressee);
  }

  put(principal: Principal, addressee: Addressee, change: Change): Promise<Registration> {
    return this.finishChange(addressee, this.registrar.put(principal, addressee, change));
  }

  patch(principal: Principal, addressee: Addressee, change: Change): Promise<Registration> {
    return this.finishChange(addressee, this.registrar.patch(principal, addressee, change));
  }

  setPaused(principal: Principal, addressee: Addressee, paused: boolean): Promise<Registration> {
    return this.finishChange(addressee, this.registrar.setPaused(principal, addressee, paused));
  }

  async remove(principal: Principal, addressee: Addressee): Promise<void> {
    const { tenant, endpoint } = addressee;
    const event = registrationEvent('delete', addressee, await this.registrar.get(addressee), undefined, this.vault);
    await this.finishChange(
      addressee,
      this.audit.record(principal, event, () =>
        endpoint === undefined ? this.removeTenant(tenant) : this.store.removeEndpoint({ tenant, endpoint }),
      ),
    );
    await this.health.forget(addressee);
  }

  /**
   * Records the end offsets of `requested`, which tell the workers which requests came before the removal. If Kafka is
   * unavailable the removal still succeeds, and the workers compare timestamps instead.
   */
  private async removeTenant(tenant: string): Promise<boolean> {
    const { cluster } = this;
    const ends = await withTimeout(END_OFFSETS_WITHIN_MS, cluster.ends(fullName(cluster.settings, REQUESTED))).catch(
      () => undefined,
    );
    return this.store.removeTenant(tenant, { at: Date.now(), ends });
  }

  /**
   * Every change passes through here. It turns a failure into a problem. After a success it waits until this instance's
   * directory has the change, and has the workers look at the tenant's parked callbacks again.
   */
  private async finishChange<Result>(
    addressee: Addressee,
    change: Promise<Result | undefined | false>,
  ): Promise<Result> {
    const result = await change.catch((error: unknown) => {
      throw error instanceof InvalidSetting ? Problem.invalid({ field: error.field, detail: error.message }) : error;
    });
    if (!result) return throwNotFound(addressee);
    // The change is saved, so the call succeeds even if these two steps fail.
    await withTimeout(
      CATCH_UP_MS,
      Promise.all([this.directory.catchUp(), this.backlogs.makeDue(addressee.tenant)]),
    ).catch(() => undefined);
    return result;
  }
}

function throwNotFound({ tenant, endpoint }: Addressee): never {
  const reason = endpoint === undefined ? 'is not registered' : `has no endpoint ${JSON.stringify(endpoint)}`;
  throw new Problem(404, `Tenant ${JSON.stringify(tenant)} ${reason}; PUT registers it`);
}
