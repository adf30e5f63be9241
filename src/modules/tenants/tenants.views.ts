import { endpointIdOf, type Registration, signsWithEverySecret } from '../../domain/tenant/registration.js';
import { publicKeyOf, signingKeyOf } from '../../http/signing-keys.js';
import { etagOf } from '../../tenants/changes/precondition.js';
import { newestOf } from '../../tenants/changes/rotation.js';
import type { Rotated } from '../../tenants/registrar.js';
import { maskProfile, secretsOf } from '../../tenants/secrets.js';
import { isSigningSecret } from '../../tenants/secret-stamps.js';
import type { NewSecretView } from './rotation.schemas.js';
import type { EndpointView, SecretView, TenantView } from './tenants.schemas.js';
import { iso, isoOrNull } from '../../api/fields.js';
import { disablementView } from '../destinations/disablement.view.js';

export function tenantView(registration: Registration): TenantView {
  const { allowHosts = null, allowNetworks = null } = registration.shown;
  return {
    id: registration.tenant,
    allowHosts,
    allowNetworks,
    predecessorRemovedAt: isoOrNull(registration.removal?.at),
    ...sharedView(registration),
  };
}

export function endpointView(registration: Registration): EndpointView {
  const { endpoint: id = '', tenant, shown } = registration;
  // An endpoint that was stored in format 1 has the tokens in its query unmasked, until they have been encrypted.
  const { url = '', types = null, headers = null, auth = null, tls = null } = maskProfile(shown);
  const disabled = disablementView(registration.disabled);
  return { id, tenant, url, types, headers, auth, tls, disabled, ...sharedView(registration) };
}

export function newSecretView({ registration, added }: Rotated): NewSecretView {
  const { value, field, fingerprint, serial = null } = added;
  const publicKey = publicKeyOf(signingKeyOf(registration.shown.signing!.scheme, value)) ?? null;
  const secret = publicKey === null ? value : null;
  return { secret, publicKey, serial, fingerprint, signs: signs(registration, field), etag: etagOf(registration) };
}

function secretViews(registration: Registration): SecretView[] {
  const unused = [...(registration.stamps ?? [])];
  const newest = newestOf(unused.filter(isSigningSecret));
  return secretsOf(maskProfile(registration.shown)).map(([field]) => {
    const index = unused.findIndex((stamp) => stamp.field === field);
    const [stamp] = index < 0 ? [] : unused.splice(index, 1);
    const view = { field, fingerprint: stamp?.fingerprint ?? null, setAt: isoOrNull(stamp?.setAt) };
    return isSigningSecret(view)
      ? { ...view, signs: signs(registration, field), newest: field === newest?.field }
      : view;
  });
}

function signs({ shown }: Registration, field: string): boolean {
  return field === 'signing.secrets.0' || signsWithEverySecret(shown.signing!.scheme);
}

function sharedView(registration: Registration): Pick<TenantView, Shared> {
  const { shown, paused, createdAt, updatedAt } = registration;
  const { policy = null, ratePerSecond = null, concurrency = null } = shown;
  const signing = signingView(registration);
  return {
    policy,
    signing,
    ratePerSecond,
    concurrency,
    paused,
    secrets: secretViews(registration),
    etag: etagOf(registration),
    createdAt: iso(createdAt),
    updatedAt: iso(updatedAt),
  };
}

function signingView(registration: Registration): TenantView['signing'] {
  if (!registration.shown.signing) return null;
  const { usesTenantId: _, ...signing } = registration.shown.signing;
  const signsV2a = signing.scheme === 'standard-webhooks' && signing.publicKeys !== undefined;
  return signsV2a ? { ...signing, endpointId: endpointIdOf(registration, registration.shown.signing) } : signing;
}

type Shared = Exclude<keyof TenantView & keyof EndpointView, 'id'>;
