import type { Policies } from '../domain/policy/policy.js';
import type { Addressee } from '../domain/ports.js';
import { nameOf, type Profile, type Registration } from '../domain/tenant/registration.js';
import { DnsResolver } from '../http/connection/dns-resolver.js';
import type { TenantStore } from '../mongo/tenants/store.js';
import type { Change } from './change.js';
import { checked } from './check.js';
import { InvalidSetting } from './invalid.js';
import { patched, replaced } from './merge.js';
import { checkDowngrade, checkPlainHttp } from './plain-http.js';
import { masked, maskedFields, opened, secretsOf } from './secrets.js';
import type { Vault } from './vault.js';

type Edit = (old: Registration) => Partial<Registration> | Promise<Partial<Registration>>;

/** Changes tenants and endpoints. Throws `InvalidSetting`. Returns nothing where there is none to change. */
export class Registrar {
  constructor(
    private readonly store: TenantStore,
    private readonly vault: Vault,
    private readonly policies: Policies,
    private readonly names: Pick<DnsResolver, 'resolve'> = new DnsResolver(),
  ) {}

  async get(addressee: Addressee): Promise<Registration | undefined> {
    const stored = await this.store.load(addressee);
    return stored?.removed ? undefined : stored;
  }

  /** An endpoint's tenant is registered with it, so that it is listed. */
  async put(addressee: Addressee, change: Change): Promise<Registration | undefined> {
    const { tenant, endpoint } = addressee;
    if (endpoint !== undefined && change.url === undefined) throw new InvalidSetting('url', 'is required');
    const saved = await this.update(addressee, this.editOf(replaced, change), true);
    if (endpoint !== undefined && !(await this.get({ tenant }))) await this.update({ tenant }, () => ({}), true);
    return saved;
  }

  patch(addressee: Addressee, change: Change): Promise<Registration | undefined> {
    return this.update(addressee, this.editOf(patched, change), false);
  }

  /** A tenant need not be registered to be sent to, so neither to be paused. */
  setPaused(addressee: Addressee, paused: boolean): Promise<Registration | undefined> {
    return this.update(addressee, () => ({ paused }), paused && addressee.endpoint === undefined);
  }

  private async update(addressee: Addressee, edit: Edit, create: boolean): Promise<Registration | undefined> {
    for (;;) {
      const stored = await this.store.load(addressee);
      const now = Date.now();
      const present = stored?.removed ? undefined : stored;
      if (!present && !create) return undefined;
      const old = present ?? { ...addressee, revision: 0, shown: {}, paused: false, createdAt: now, updatedAt: now };
      const next = {
        ...old,
        ...(await edit(old)),
        revision: (stored?.revision ?? 0) + 1,
        updatedAt: now,
        removal: stored?.removal,
      };
      if (await this.store.save(next)) return next;
    }
  }

  private editOf(lay: (old: Profile, change: Change) => Profile, change: Change): Edit {
    return async (old) => {
      // Where the key is lost the masks stand in, and the check then asks for each secret anew.
      const before = opened(old, this.vault) ?? old.shown;
      const profile = checked(lay(before, change), this.policies);
      // Laid over the masked settings, the change leaves a mask wherever it keeps a stored secret.
      checkDowngrade(before, profile, maskedFields(lay(masked(before), change)));
      await checkPlainHttp(before, profile, this.names);
      return { shown: masked(profile), sealed: this.sealed(profile, old), paused: change.paused ?? old.paused };
    };
  }

  private sealed(profile: Profile, owner: Addressee): string | undefined {
    return secretsOf(profile).length > 0 ? this.vault.seal(JSON.stringify(profile), nameOf(owner)) : undefined;
  }
}
