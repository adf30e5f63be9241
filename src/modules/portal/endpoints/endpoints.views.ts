import type { Policies } from '../../../domain/policy/policy.js';
import { isCredentialHeader } from '../../../domain/secrets/mask.js';
import type { Registration } from '../../../domain/tenant/registration.js';
import { isoOrNull } from '../../../api/fields.js';
import { isPausedByStaff } from '../../../tenants/changes/merchant.js';
import type { DestinationHealthNow } from '../../destinations/destinations.service.js';
import { endpointView as staffView } from '../../tenants/tenants.views.js';
import { receivingView } from '../account/account.views.js';
import type { EndpointView } from './endpoints.schemas.js';

export function endpointView(
  endpoint: Registration,
  tenant: Registration | undefined,
  { state, health, open }: DestinationHealthNow,
  policies: Policies,
): EndpointView {
  const { id, url, types, headers, auth, disabled, etag } = staffView(endpoint);
  const platformCredentials = platformCredentialsOf(endpoint);
  const isHeld = isPausedByStaff(endpoint) || Boolean(tenant?.paused);
  const paused = isHeld || endpoint.paused;
  return {
    id,
    url,
    types,
    headers,
    // The platform's user name and token URL may be as private as its secret.
    auth: auth && (platformCredentials.includes('auth') ? { type: auth.type } : auth),
    platformCredentials,
    state: disabled ? 'disabled' : paused ? 'paused' : state,
    paused,
    pausedBy: isHeld ? 'platform' : endpoint.pausedBy === 'merchant' ? 'merchant' : null,
    disabled,
    failingSince: isoOrNull(health.failingSince),
    lastError: health.lastFailure?.error ?? null,
    lastStatusCode: health.lastFailure?.statusCode ?? null,
    open,
    receiving: receivingView(policies, tenant, endpoint),
    etag,
  };
}

function platformCredentialsOf({ shown: { auth, tls, headers = {} }, setByMerchant: own }: Registration): string[] {
  const names = Object.keys(headers).filter(
    (name) => isCredentialHeader(name) && !own?.headers?.includes(name.toLowerCase()),
  );
  return [...(auth && !own?.auth ? ['auth'] : []), ...(tls ? ['tls'] : []), ...names.map((name) => `headers.${name}`)];
}
