import { Inject, Injectable } from '@nestjs/common';
import type { Policies } from '../../domain/policy/policy.js';
import type { Addressee } from '../../domain/ports.js';
import type { Registration } from '../../domain/tenant/registration.js';
import { Cluster } from '../../kafka/cluster.js';
import { fullName, REQUESTED } from '../../kafka/topic-plan.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import { MongoBacklogs } from '../../mongo/collections/backlogs.js';
import { MongoHealth } from '../../mongo/collections/destination-health.js';
import { TenantStore } from '../../mongo/tenants/store.js';
import type { Change } from '../../tenants/changes/schema.js';
import { TenantDirectory } from '../../tenants/directory.js';
import { InvalidSetting } from '../../tenants/changes/invalid-setting.js';
import { Registrar } from '../../tenants/registrar.js';
import { Vault } from '../../tenants/vault.js';
import { Problem } from '../../api/problem.js';
import { POLICIES } from '../../api/tokens.js';

const CATCH_UP_MS = 2000;
const ENDS_WITHIN_MS = 2000;

/** Reads and changes a tenant or an endpoint for a route, failing with a problem. */
@Injectable()
export class Registrations {
  private readonly registrar: Registrar;

  constructor(
    @Inject(TenantStore) private readonly store: TenantStore,
    @Inject(Cluster) private readonly cluster: Cluster,
    @Inject(TenantDirectory) private readonly directory: TenantDirectory,
    @Inject(MongoBacklogs) private readonly backlogs: MongoBacklogs,
    @Inject(MongoHealth) private readonly health: MongoHealth,
    @Inject(Vault) vault: Vault,
    @Inject(POLICIES) policies: Policies,
  ) {
    this.registrar = new Registrar(store, vault, policies);
  }

  async get(addressee: Addressee): Promise<Registration> {
    return (await this.registrar.get(addressee)) ?? missing(addressee);
  }

  put(addressee: Addressee, change: Change): Promise<Registration> {
    return this.changed(addressee, this.registrar.put(addressee, change));
  }

  patch(addressee: Addressee, change: Change): Promise<Registration> {
    return this.changed(addressee, this.registrar.patch(addressee, change));
  }

  setPaused(addressee: Addressee, paused: boolean): Promise<Registration> {
    return this.changed(addressee, this.registrar.setPaused(addressee, paused));
  }

  async remove(addressee: Addressee): Promise<void> {
    const { tenant, endpoint } = addressee;
    await this.changed(
      addressee,
      endpoint === undefined ? this.removeTenant(tenant) : this.store.removeEndpoint({ tenant, endpoint }),
    );
    await this.health.forget(addressee);
  }

  /** Staff must be able to remove a tenant while Kafka is away. Timestamps then say which requests were written before. */
  private async removeTenant(tenant: string): Promise<boolean> {
    const { cluster } = this;
    const ends = await withTimeout(ENDS_WITHIN_MS, cluster.ends(fullName(cluster.settings, REQUESTED))).catch(
      () => undefined,
    );
    return this.store.removeTenant(tenant, { at: Date.now(), ends });
  }

  /** The reply waits until this instance goes by the change, and the tenant's parked callbacks are due for another look. */
  private async changed<Result>(addressee: Addressee, change: Promise<Result | undefined | false>): Promise<Result> {
    const result = await change.catch((error: unknown) => {
      throw error instanceof InvalidSetting ? Problem.invalid({ field: error.field, detail: error.message }) : error;
    });
    if (!result) return missing(addressee);
    // It is saved, even if MongoDB has gone away since.
    await withTimeout(
      CATCH_UP_MS,
      Promise.all([this.directory.catchUp(), this.backlogs.makeDue(addressee.tenant)]),
    ).catch(() => undefined);
    return result;
  }
}

function missing({ tenant, endpoint }: Addressee): never {
  const lack = endpoint === undefined ? 'is not registered' : `has no endpoint ${JSON.stringify(endpoint)}`;
  throw new Problem(404, `Tenant ${JSON.stringify(tenant)} ${lack}; PUT registers it`);
}
