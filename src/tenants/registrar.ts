import { isDeepStrictEqual } from 'node:util';
import type { Audit } from '../domain/access/audit.js';
import type { Principal } from '../domain/access/principal.js';
import type { Policies } from '../domain/policy/policy.js';
import type { Addressee } from '../domain/ports.js';
import type { Author, Registration } from '../domain/tenant/registration.js';
import type { DnsResolver } from '../http/connection/dns-resolver.js';
import type { TenantStore } from '../mongo/tenants/store.js';
import { registrationEvent } from './audit-event.js';
import type { Change } from './changes/schema.js';
import { InvalidSetting } from './changes/invalid-setting.js';
import { pauseAfter } from './changes/merchant.js';
import { applyPatch, applyPut, type Merge } from './changes/merge.js';
import { checkAllowHosts } from './changes/new-values.js';
import { checkPrecondition, type Precondition } from './changes/precondition.js';
import type { Rotation } from './changes/rotation.js';
import { blankRegistration, nextRevision, ProfileEditor } from './profile-editor.js';
import { type StampedSecret, withStamps } from './secret-stamps.js';
import type { Vault } from './vault.js';

/** Returns the fields to change, or undefined if there is nothing to save. */
type Edit = (old: Registration) => Partial<Registration> | undefined | Promise<Partial<Registration> | undefined>;

interface Write {
  /** Whether it is made for a tenant or an endpoint that does not exist yet. */
  creates?: boolean;
  /** For the audit log. Left out, it is `create` or `update`. */
  verb?: string;
  precondition?: Precondition;
}

const authorOf = ({ kind }: Principal): Author => (kind === 'merchant' ? 'merchant' : 'staff');

/** A registration after the first step of a rotation, with the secret that was added. */
export interface Rotated {
  registration: Registration;
  added: StampedSecret;
}

/**
 * Creates and changes tenants and endpoints. Its methods throw `InvalidSetting`, `FailedPrecondition` and
 * `RotationConflict`, and return undefined if the tenant or endpoint does not exist.
 */
export class Registrar {
  private readonly editor: ProfileEditor;

  constructor(
    private readonly store: TenantStore,
    private readonly vault: Vault,
    policies: Policies,
    private readonly audit: Audit,
    resolver?: Pick<DnsResolver, 'resolve'>,
  ) {
    this.editor = new ProfileEditor(vault, policies, resolver);
  }

  async get(addressee: Addressee): Promise<Registration | undefined> {
    const stored = await this.store.load(addressee);
    return stored && !stored.removed ? withStamps(stored, this.vault) : undefined;
  }

  /** Putting an endpoint also registers its tenant, so that the tenant is listed. */
  async put(
    principal: Principal,
    addressee: Addressee,
    change: Change,
    precondition?: Precondition,
  ): Promise<Registration | undefined> {
    const { tenant, endpoint } = addressee;
    if (endpoint !== undefined && change.url === undefined) throw new InvalidSetting('url', 'is required');
    const saved = await this.update(principal, addressee, this.editOf(applyPut, change, authorOf(principal)), {
      creates: true,
      precondition,
    });
    if (endpoint !== undefined && !(await this.get({ tenant })))
      await this.update(principal, { tenant }, () => ({}), { creates: true });
    return saved;
  }

  patch(
    principal: Principal,
    addressee: Addressee,
    change: Change,
    precondition?: Precondition,
  ): Promise<Registration | undefined> {
    return this.update(principal, addressee, this.editOf(applyPatch, change, authorOf(principal)), { precondition });
  }

  /** A tenant can get callbacks without being registered, so it can also be paused without being registered. */
  setPaused(
    principal: Principal,
    addressee: Addressee,
    paused: boolean,
    precondition?: Precondition,
  ): Promise<Registration | undefined> {
    return this.update(principal, addressee, (old) => pauseAfter(old, paused, authorOf(principal)), {
      creates: paused && addressee.endpoint === undefined,
      verb: paused ? 'pause' : 'resume',
      precondition,
    });
  }

  /** A repeat is exempt from the precondition, since the call that it repeats has itself changed the ETag. */
  async rotate(
    principal: Principal,
    addressee: Addressee,
    rotation: Rotation,
    precondition?: Precondition,
  ): Promise<Rotated | undefined> {
    let secret: string;
    const edit: Edit = async (old) => {
      const rotated = await this.editor.rotated(old, rotation, await this.tenantOf(old));
      if (rotated.stored) checkPrecondition(precondition ?? {}, old);
      secret = rotated.secret;
      return rotated.stored;
    };
    const registration = await this.update(principal, addressee, edit, { verb: 'rotate-secret' });
    if (!registration) return undefined;
    return { registration, added: this.editor.signingSecretsOf(registration).find(({ value }) => value === secret)! };
  }

  finishRotation(
    principal: Principal,
    addressee: Addressee,
    fingerprint?: string,
    precondition?: Precondition,
  ): Promise<Registration | undefined> {
    return this.update(principal, addressee, (old) => this.editor.rotationFinished(old, fingerprint), {
      verb: 'finish-rotation',
      precondition,
    });
  }

  private async update(
    principal: Principal,
    addressee: Addressee,
    edit: Edit,
    { creates, verb, precondition = {} }: Write,
  ): Promise<Registration | undefined> {
    for (;;) {
      const stored = await this.store.load(addressee);
      const now = Date.now();
      const present = stored && !stored.removed ? withStamps(stored, this.vault) : undefined;
      if (!present && !creates) return undefined;
      checkPrecondition(precondition, present);
      const old = present ?? blankRegistration(addressee, now);
      const edited = await edit(old);
      if (!edited) return old;
      const next = nextRevision(stored, old, edited, now);
      const event = registrationEvent(verb ?? (present ? 'update' : 'create'), addressee, present, next, this.vault);
      if (await this.audit.record(principal, event, () => this.store.save(next))) return next;
    }
  }

  private editOf(merge: Merge, change: Change, author: Author): Edit {
    return async (old) => {
      const edited = await this.editor.edited(old, merge, change, await this.tenantOf(old), author);
      const { allowHosts } = edited.shown;
      if (allowHosts && !isDeepStrictEqual(allowHosts, old.shown.allowHosts)) {
        for await (const { endpoint, shown } of this.store.everyEndpoint(old.tenant)) {
          checkAllowHosts(old.shown, edited.shown, endpoint!, shown);
        }
      }
      return { ...edited, ...(change.paused !== undefined && pauseAfter(old, change.paused, author)) };
    };
  }

  private async tenantOf({ tenant, endpoint }: Addressee): Promise<Registration | undefined> {
    return endpoint === undefined ? undefined : this.get({ tenant });
  }
}
