import { afterPauseChange } from '../domain/destination/disablement.js';
import type { Policies } from '../domain/policy/policy.js';
import type { Addressee } from '../domain/ports.js';
import { type Author, nameOf, type Profile, type Registration } from '../domain/tenant/registration.js';
import { DnsResolver } from '../http/connection/dns-resolver.js';
import type { TenantStore } from '../mongo/tenants/store.js';
import type { Change } from './changes/schema.js';
import { validateProfile } from './changes/validate.js';
import { InvalidSetting } from './changes/invalid-setting.js';
import { asMerchant, checkMerchantUrls, type Merge, merchantSettingsAfter, pauseAfter } from './changes/merchant.js';
import { applyPatch, applyPut } from './changes/merge.js';
import { checkDowngrade, checkPlainHttp } from './changes/plain-http.js';
import { maskProfile, maskedFields, openProfile, secretsOf } from './secrets.js';
import type { Vault } from './vault.js';
import type { Audit } from '../domain/access/audit.js';
import type { Principal } from '../domain/access/principal.js';
import { registrationEvent } from './audit-event.js';

const authorOf = ({ kind }: Principal): Author => (kind === 'merchant' ? 'merchant' : 'staff');

type Edit = (old: Registration) => Partial<Registration> | Promise<Partial<Registration>>;

/**
 * Creates and changes tenants and endpoints. Its methods throw `InvalidSetting`, and return undefined if the tenant or
 * endpoint does not exist.
 */
export class Registrar {
  constructor(
    private readonly store: TenantStore,
    private readonly vault: Vault,
    private readonly policies: Policies,
    private readonly audit: Audit,
    private readonly resolver: Pick<DnsResolver, 'resolve'> = new DnsResolver(),
  ) {}

  async get(addressee: Addressee): Promise<Registration | undefined> {
    const stored = await this.store.load(addressee);
    return stored?.removed ? undefined : stored;
  }

  /** Putting an endpoint also registers its tenant, so that the tenant is listed. */
  async put(principal: Principal, addressee: Addressee, change: Change): Promise<Registration | undefined> {
    const { tenant, endpoint } = addressee;
    if (endpoint !== undefined && change.url === undefined) throw new InvalidSetting('url', 'is required');
    const saved = await this.update(principal, addressee, this.editOf(applyPut, change, authorOf(principal)), true);
    if (endpoint !== undefined && !(await this.get({ tenant })))
      await this.update(principal, { tenant }, () => ({}), true);
    return saved;
  }

  patch(principal: Principal, addressee: Addressee, change: Change): Promise<Registration | undefined> {
    return this.update(principal, addressee, this.editOf(applyPatch, change, authorOf(principal)), false);
  }

  /** A tenant can get callbacks without being registered, so it can also be paused without being registered. */
  setPaused(principal: Principal, addressee: Addressee, paused: boolean): Promise<Registration | undefined> {
    return this.update(
      principal,
      addressee,
      (old) => pauseAfter(old, paused, authorOf(principal)),
      paused && addressee.endpoint === undefined,
      paused ? 'pause' : 'resume',
    );
  }

  private async update(
    principal: Principal,
    addressee: Addressee,
    edit: Edit,
    create: boolean,
    verb?: string,
  ): Promise<Registration | undefined> {
    for (;;) {
      const stored = await this.store.load(addressee);
      const now = Date.now();
      const present = stored?.removed ? undefined : stored;
      if (!present && !create) return undefined;
      const old = present ?? { ...addressee, revision: 0, shown: {}, paused: false, createdAt: now, updatedAt: now };
      const edited = { ...old, ...(await edit(old)) };
      const next = {
        ...edited,
        ...afterPauseChange(old, edited.paused, now),
        revision: (stored?.revision ?? 0) + 1,
        updatedAt: now,
        removal: stored?.removal,
      };
      const event = registrationEvent(verb ?? (present ? 'update' : 'create'), addressee, present, next, this.vault);
      if (await this.audit.record(principal, event, () => this.store.save(next))) return next;
    }
  }

  private editOf(apply: Merge, change: Change, author: Author): Edit {
    return async (old) => {
      const merge = author === 'merchant' ? asMerchant(apply, old.setByMerchant) : apply;
      // If the encryption key is lost, the masked profile is used, and validation then asks for each secret again.
      const before = openProfile(old, this.vault) ?? old.shown;
      const profile = validateProfile(merge(before, change), this.policies);
      // When the change is merged into the masked profile, it leaves a mask wherever it keeps a stored secret.
      checkDowngrade(before, profile, maskedFields(merge(maskProfile(before), change)));
      if (author === 'merchant') {
        const tenant = await this.get({ tenant: old.tenant });
        await checkMerchantUrls(before, profile, tenant?.shown ?? {}, this.resolver);
      }
      await checkPlainHttp(before, profile, this.resolver);
      return {
        shown: maskProfile(profile),
        sealed: this.sealed(profile, old),
        setByMerchant: merchantSettingsAfter(before, profile, author, old.setByMerchant),
        ...(change.paused !== undefined && pauseAfter(old, change.paused, author)),
      };
    };
  }

  private sealed(profile: Profile, owner: Addressee): string | undefined {
    return secretsOf(profile).length > 0 ? this.vault.seal(JSON.stringify(profile), nameOf(owner)) : undefined;
  }
}
