import { endpointIdOf, type Registration } from '../../domain/tenant/registration.js';
import { maskProfile } from '../../tenants/secrets.js';
import { disablementView } from '../destinations/disablement.view.js';
import type { EndpointView, TenantView } from './tenants.schemas.js';
import { iso } from '../../api/fields.js';

export function tenantView(registration: Registration): TenantView {
  const { allowHosts = null, allowNetworks = null } = registration.shown;
  return { id: registration.tenant, allowHosts, allowNetworks, ...sharedView(registration) };
}

export function endpointView(registration: Registration): EndpointView {
  const { endpoint: id = '', tenant, shown } = registration;
  // An endpoint that was stored in format 1 has the tokens in its query unmasked, until they have been encrypted.
  const { url = '', types = null, headers = null, auth = null, tls = null } = maskProfile(shown);
  const disabled = disablementView(registration.disabled);
  return { id, tenant, url, types, headers, auth, tls, disabled, ...sharedView(registration) };
}

function sharedView(registration: Registration): Pick<TenantView, Shared> {
  const { shown, paused, createdAt, updatedAt } = registration;
  const { policy = null, ratePerSecond = null, concurrency = null } = shown;
  const signing = signingView(registration);
  return { policy, signing, ratePerSecond, concurrency, paused, createdAt: iso(createdAt), updatedAt: iso(updatedAt) };
}

function signingView(registration: Registration): TenantView['signing'] {
  const { signing = null } = registration.shown;
  const signsV2a = signing?.scheme === 'standard-webhooks' && signing.publicKeys !== undefined;
  return signsV2a ? { ...signing, endpointId: endpointIdOf(registration) } : signing;
}

type Shared = Exclude<keyof TenantView & keyof EndpointView, 'id'>;
