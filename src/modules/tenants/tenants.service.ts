import { Inject, Injectable } from '@nestjs/common';
import type { Principal } from '../../domain/access/principal.js';
import { OPEN_STATUSES } from '../../domain/callback/callback.js';
import type { Policies } from '../../domain/policy/policy.js';
import type { Addressee } from '../../domain/ports.js';
import type { Registration } from '../../domain/tenant/registration.js';
import { Cluster } from '../../kafka/cluster.js';
import { fullName, REQUESTED } from '../../kafka/topic-plan.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import { MongoBacklogs } from '../../mongo/collections/backlogs.js';
import { MongoHealth } from '../../mongo/collections/destination-health.js';
import { Mongo } from '../../mongo/mongo.js';
import { countCallbacks } from '../../mongo/search/callbacks.js';
import type { Page } from '../../mongo/page.js';
import { type Listing, TenantStore } from '../../mongo/tenants/store.js';
import type { Change } from '../../tenants/changes/schema.js';
import { TenantDirectory } from '../../tenants/directory.js';
import { InvalidSetting } from '../../tenants/changes/invalid-setting.js';
import { checkPrecondition, FailedPrecondition, type Precondition } from '../../tenants/changes/precondition.js';
import { type Rotation, RotationConflict } from '../../tenants/changes/rotation.js';
import { withStamps } from '../../tenants/secret-stamps.js';
import { Registrar, type Rotated } from '../../tenants/registrar.js';
import { Vault } from '../../tenants/vault.js';
import { Problem } from '../../api/problem.js';
import { registrationEvent } from '../../tenants/audit-event.js';
import { AuditService } from '../audit/audit.service.js';
import { POLICIES } from '../infrastructure/config.module.js';

const CATCH_UP_MS = 2000;
/** Counting further would keep a dialog waiting, and would not change anyone's mind. */
const COUNT_UP_TO = 100_000;
const END_OFFSETS_WITHIN_MS = 2000;

/** Reads and changes tenants and endpoints. An `Addressee` names a tenant, or one of its endpoints. */
@Injectable()
export class TenantsService {
  private readonly registrar: Registrar;

  constructor(
    @Inject(TenantStore) private readonly store: TenantStore,
    @Inject(Mongo) private readonly mongo: Mongo,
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
    return this.stamped(this.store.tenants(listing));
  }

  listEndpoints(tenant: string, listing: Listing): Promise<Page<Registration>> {
    return this.stamped(this.store.endpoints(tenant, listing));
  }

  async get(addressee: Addressee): Promise<Registration> {
    return (await this.registrar.get(addressee)) ?? throwNotFound(addressee);
  }

  async countOpen({ tenant, endpoint }: Addressee): Promise<{ open: number; more: boolean }> {
    const open = await countCallbacks(this.mongo, { tenant, endpoint, status: [...OPEN_STATUSES] }, COUNT_UP_TO + 1);
    return { open: Math.min(open, COUNT_UP_TO), more: open > COUNT_UP_TO };
  }

  put(principal: Principal, addressee: Addressee, change: Change, precondition?: Precondition): Promise<Registration> {
    return this.finishChange(addressee, this.registrar.put(principal, addressee, change, precondition));
  }

  patch(
    principal: Principal,
    addressee: Addressee,
    change: Change,
    precondition?: Precondition,
  ): Promise<Registration> {
    return this.finishChange(addressee, this.registrar.patch(principal, addressee, change, precondition));
  }

  setPaused(
    principal: Principal,
    addressee: Addressee,
    paused: boolean,
    precondition?: Precondition,
  ): Promise<Registration> {
    return this.finishChange(addressee, this.registrar.setPaused(principal, addressee, paused, precondition));
  }

  /** The first step of a rotation: adds a signing secret, and keeps those that the receiver knows. */
  rotateSecret(
    principal: Principal,
    addressee: Addressee,
    rotation: Rotation,
    precondition?: Precondition,
  ): Promise<Rotated> {
    return this.finishChange(addressee, this.registrar.rotate(principal, addressee, rotation, precondition));
  }

  /** The second step: keeps only the secret with this fingerprint, or else the newest. */
  finishRotation(
    principal: Principal,
    addressee: Addressee,
    fingerprint?: string,
    precondition?: Precondition,
  ): Promise<Registration> {
    return this.finishChange(addressee, this.registrar.finishRotation(principal, addressee, fingerprint, precondition));
  }

  async remove(principal: Principal, addressee: Addressee, precondition: Precondition = {}): Promise<void> {
    await this.finishChange(addressee, this.removeIf(principal, addressee, precondition));
    await this.health.deleteForRemoved(addressee);
  }

  private async removeIf(principal: Principal, addressee: Addressee, precondition: Precondition): Promise<boolean> {
    const { tenant, endpoint } = addressee;
    for (;;) {
      const present = await this.registrar.get(addressee);
      if (present) checkPrecondition(precondition, present);
      const revision = present?.revision;
      const event = registrationEvent('delete', addressee, present, undefined, this.vault);
      const isRemoved = await this.audit.record(principal, event, () =>
        endpoint === undefined
          ? this.removeTenant(tenant, revision)
          : this.store.removeEndpoint({ tenant, endpoint }, revision),
      );
      if (isRemoved || !present) return isRemoved;
    }
  }

  private async stamped(listing: Promise<Page<Registration>>): Promise<Page<Registration>> {
    const { items, next } = await listing;
    return { items: items.map((item) => withStamps(item, this.vault)), next };
  }

  /**
   * Records the end offsets of `requested`, which tell the workers which requests came before the removal. If Kafka is
   * unavailable the removal still succeeds, and the workers compare timestamps instead.
   */
  private async removeTenant(tenant: string, revision?: number): Promise<boolean> {
    const { cluster } = this;
    const ends = await withTimeout(END_OFFSETS_WITHIN_MS, cluster.ends(fullName(cluster.settings, REQUESTED))).catch(
      () => undefined,
    );
    return this.store.removeTenant(tenant, { at: Date.now(), ends }, revision);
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
      throw problemOf(error, addressee);
    });
    if (!result) return throwNotFound(addressee);
    // The change is saved, so the call succeeds even if these two steps fail.
    await withTimeout(
      CATCH_UP_MS,
      Promise.all([
        this.directory.catchUp(),
        this.backlogs.makeDue(addressee.tenant),
        this.health.reviewDisabled(addressee.tenant),
      ]),
    ).catch(() => undefined);
    return result;
  }
}

function problemOf(error: unknown, { tenant, endpoint }: Addressee): unknown {
  if (error instanceof InvalidSetting) return Problem.invalid({ field: error.field, detail: error.message });
  if (error instanceof RotationConflict) return new Problem(409, error.message);
  if (!(error instanceof FailedPrecondition)) return error;
  return new Problem(
    412,
    `${endpoint === undefined ? 'Tenant' : 'Endpoint'} ${JSON.stringify(endpoint ?? tenant)} ${error.message}`,
  );
}

function throwNotFound({ tenant, endpoint }: Addressee): never {
  const reason = endpoint === undefined ? 'is not registered' : `has no endpoint ${JSON.stringify(endpoint)}`;
  throw new Problem(404, `Tenant ${JSON.stringify(tenant)} ${reason}; PUT registers it`);
}
