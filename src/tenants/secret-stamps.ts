import { MASK } from '../domain/secrets/mask.js';
import type { Profile, Registration, SecretStamp } from '../domain/tenant/registration.js';
import { openProfile, secretsOf } from './secrets.js';
import type { Vault } from './vault.js';

/** A secret's value together with its stamp. */
export interface StampedSecret extends SecretStamp {
  value: string;
}

/** What is known of a secret before it has a place in a profile. */
export type KnownSecret = Omit<StampedSecret, 'fingerprint'> & { fingerprint?: string };

/**
 * Pairs each secret of `profile`, which is the registration's own, with its stamp. A secret that was saved in format 1
 * has none, so it gets a fingerprint now and its age stays unknown.
 */
export function stampedSecrets(registration: Registration, profile: Profile, vault: Vault): StampedSecret[] {
  const unused = [...(registration.stamps ?? [])];
  return secretsOf(profile).flatMap(([field, value]) => {
    const index = unused.findIndex((stamp) => stamp.field === field);
    if (index >= 0) return { ...unused.splice(index, 1)[0]!, value };
    return value === MASK ? [] : { field, value, fingerprint: fingerprintOf(registration.tenant, field, value, vault) };
  });
}

/** Returns the registration with a stamp for each secret that can be decrypted. */
export function withStamps(registration: Registration, vault: Vault): Registration {
  const profile = !registration.stamps && openProfile(registration, vault);
  if (!profile) return registration;
  return { ...registration, stamps: stampedSecrets(registration, profile, vault).map(withoutValue) };
}

/** Stamps the secrets of a profile that is about to be saved. One that is `known` keeps its age and its fingerprint. */
export function stampsOf(
  tenant: string,
  profile: Profile,
  known: KnownSecret[],
  vault: Vault,
  now: number,
): SecretStamp[] {
  return secretsOf(profile).map(([field, value]) => {
    const old = known.find((secret) => secret.value === value && kindOf(secret.field) === kindOf(field));
    const fingerprint = old?.fingerprint ?? fingerprintOf(tenant, field, value, vault);
    return withoutValue({ ...(old ?? { setAt: now }), field, value, fingerprint });
  });
}

export function isSigningSecret({ field }: { field: string }): boolean {
  return field.startsWith('signing.');
}

/** The tenant and the field are part of it, so that nobody can test a guess by saving it somewhere else. */
function fingerprintOf(tenant: string, field: string, value: string, vault: Vault): string {
  return vault.fingerprint(JSON.stringify([tenant, kindOf(field), value]));
}

/** A signing secret stays the same secret at another place in the list, and a header's in another case. */
export function kindOf(field: string): string {
  return isSigningSecret({ field }) ? 'signing' : field.toLowerCase();
}

function withoutValue(secret: StampedSecret): SecretStamp {
  const { value: _, ...stamp } = secret;
  return stamp;
}
