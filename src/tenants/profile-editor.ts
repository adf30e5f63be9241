import { afterPauseChange } from '../domain/destination/disablement.js';
import type { Addressee } from '../domain/ports.js';
import type { Policies } from '../domain/policy/policy.js';
import { type Author, nameOf, type Profile, type Registration, type Signing } from '../domain/tenant/registration.js';
import { DnsResolver } from '../http/connection/dns-resolver.js';
import { asMerchant, checkMerchantUrls, merchantSettingsAfter } from './changes/merchant.js';
import type { Merge } from './changes/merge.js';
import { checkNotExpired } from './changes/certificates.js';
import { InvalidSetting } from './changes/invalid-setting.js';
import { checkHosts, checkMasks, checkSecretLengths } from './changes/new-values.js';
import { checkDowngrade, checkPlainHttp } from './changes/plain-http.js';
import { alreadyAdded, finishRotation, type Rotation, RotationConflict, startRotation } from './changes/rotation.js';
import type { Change } from './changes/schema.js';
import { validateProfile } from './changes/validate.js';
import { maskedFields, maskProfile, openProfile, secretsOf } from './secrets.js';
import { isSigningSecret, type KnownSecret, stampedSecrets, type StampedSecret, stampsOf } from './secret-stamps.js';
import type { Vault } from './vault.js';

/** The fields of a registration that hold its profile. */
type StoredProfile = Pick<Registration, 'shown' | 'sealed' | 'stamps'>;

/** What a tenant or an endpoint is before its first change. */
export function blankRegistration({ tenant, endpoint }: Addressee, now: number): Registration {
  return { tenant, endpoint, revision: 0, shown: {}, paused: false, createdAt: now, updatedAt: now };
}

/** `stored` is the document to replace. It differs from `old` if it is a tombstone, whose revision and removal live on. */
export function nextRevision(
  stored: Registration | undefined,
  old: Registration,
  edited: Partial<Registration>,
  now: number,
): Registration {
  return {
    ...old,
    ...edited,
    ...afterPauseChange(old, edited.paused ?? old.paused, now),
    revision: (stored?.revision ?? 0) + 1,
    updatedAt: now,
    removal: stored?.removal,
  };
}

/**
 * Works out what a registration holds after a change, and saves nothing. It decrypts, merges, validates and encrypts.
 * Where a method takes `tenant`, that is the registration of an endpoint's tenant.
 */
export class ProfileEditor {
  constructor(
    private readonly vault: Vault,
    private readonly policies: Policies,
    private readonly resolver: Pick<DnsResolver, 'resolve'> = new DnsResolver(),
  ) {}

  async edited(
    old: Registration,
    apply: Merge,
    change: Change,
    tenant?: Registration,
    author: Author = 'staff',
  ): Promise<StoredProfile & Pick<Registration, 'setByMerchant'>> {
    const merge = author === 'merchant' ? asMerchant(apply, old.setByMerchant) : apply;
    // If the encryption key is lost, the masked profile is used, and validation then asks for each secret again.
    const before = openProfile(old, this.vault) ?? old.shown;
    const known = stampedSecrets(old, before, this.vault);
    const fingerprints = known.filter(isSigningSecret).map(({ fingerprint }) => fingerprint);
    const merged = merge(before, change, fingerprints);
    checkMasks(before, merged);
    const profile = validateProfile(merged, this.policies);
    checkNotExpired(before.tls, profile.tls);
    checkSecretLengths(before.signing?.secrets ?? [], profile.signing);
    if (author === 'merchant') await checkMerchantUrls(before, profile, tenant?.shown ?? {}, this.resolver);
    checkHosts(before, profile, tenant?.shown.allowHosts);
    // When the change is merged into the masked profile, it leaves a mask wherever it keeps a stored secret.
    checkDowngrade(before, profile, maskedFields(merge(maskProfile(before), change, fingerprints)));
    await checkPlainHttp(before, profile, this.resolver);
    return {
      ...this.stored(old, profile, known),
      setByMerchant: merchantSettingsAfter(before, profile, author, old.setByMerchant),
    };
  }

  /**
   * An endpoint that uses its tenant's signing gets a copy of it first, so that the secrets which its receiver knows go
   * on signing. `stored` is undefined for a repeat, which changes nothing.
   */
  async rotated(
    old: Registration,
    rotation: Rotation,
    tenant?: Registration,
  ): Promise<{ stored?: StoredProfile; secret: string }> {
    const { profile, known } = this.opened(old);
    const now = Date.now();
    const earlier = alreadyAdded(known, rotation, now);
    if (earlier) return { secret: earlier.value };

    const inherited = !profile.signing && tenant?.shown.signing ? this.opened(tenant) : undefined;
    const inUse: Signing | undefined = inherited
      ? { ...inherited.profile.signing!, usesTenantId: true }
      : profile.signing;
    // The new secret must count as the newest, even if another instance's clock, which is ahead, dated the others.
    const setAt = Math.max(now, ...(inherited?.known ?? known).map((secret) => (secret.setAt ?? 0) + 1));
    const { signing, added } = await startRotation(inUse, rotation, setAt);
    if (inUse?.secrets.includes(added.value)) throw new InvalidSetting('secret', 'is in use already; write a new one');
    try {
      checkMasks(profile, { signing });
      const next = this.withSigning(profile, signing);
      checkSecretLengths(inUse?.secrets ?? [], signing);
      // The tenant's rotation ids are left behind, so that a repeat here can't return one of the tenant's secrets.
      const copied = inherited?.known.map((secret) => ({ ...secret, rotation: undefined })) ?? [];
      return { stored: this.stored(old, next, [added, ...known, ...copied]), secret: added.value };
    } catch (error) {
      throw error instanceof InvalidSetting ? new InvalidSetting('secret', error.message) : error;
    }
  }

  /** Returns undefined if the rotation is finished already. */
  rotationFinished(old: Registration, fingerprint?: string): StoredProfile | undefined {
    const { profile, known } = this.opened(old);
    const signing = finishRotation(profile.signing, known, fingerprint);
    return profile.signing?.secrets.length === 1
      ? undefined
      : this.stored(old, this.withSigning(profile, signing), known);
  }

  /** The signing secrets of a registration, in their order. */
  signingSecretsOf(registration: Registration): StampedSecret[] {
    return this.opened(registration).known.filter(isSigningSecret);
  }

  /** Only the signing is validated, so that a policy which has been deleted since does not block a rotation. */
  private withSigning(profile: Profile, signing: Signing): Profile {
    return { ...profile, ...validateProfile({ signing }, this.policies) };
  }

  private opened(registration: Registration): { profile: Profile; known: StampedSecret[] } {
    const profile = openProfile(registration, this.vault);
    if (profile) return { profile, known: stampedSecrets(registration, profile, this.vault) };
    throw new RotationConflict(
      'No key in CALLBACKD_ENCRYPTION_KEY opens the stored secrets; add that key, or save them again',
    );
  }

  private stored(owner: Registration, profile: Profile, known: KnownSecret[]): StoredProfile {
    const shown = maskProfile(profile);
    if (secretsOf(profile).length === 0) return { shown, sealed: undefined, stamps: undefined };
    return {
      shown,
      sealed: this.vault.seal(JSON.stringify(profile), nameOf(owner)),
      stamps: stampsOf(owner.tenant, profile, known, this.vault, Date.now()),
    };
  }
}
