import { iso } from '../../../api/fields.js';
import type { Merchant } from '../../../domain/access/portal-session.js';
import type { Policies } from '../../../domain/policy/policy.js';
import { DEFAULT_POLICY } from '../../../domain/policy/presets.js';
import type { Registration } from '../../../domain/tenant/registration.js';
import { policyView } from '../../policies/policies.views.js';
import { tenantView } from '../../tenants/tenants.views.js';
import type { AccountView, Receiving } from './account.schemas.js';

export function accountView({ session, registration }: Merchant, policies: Policies): AccountView {
  const { tenant, user = null, readOnly, locale = null, expiresAt, hosts } = session;
  return {
    tenant,
    user,
    readOnly,
    locale,
    expiresAt: iso(expiresAt),
    hosts,
    receiving: receivingView(policies, registration),
  };
}

/** An endpoint's own policy and signing take the place of its tenant's. */
export function receivingView(policies: Policies, tenant?: Registration, endpoint?: Registration): Receiving {
  const name = endpoint?.shown.policy ?? tenant?.shown.policy ?? DEFAULT_POLICY;
  const { ack, timeout, maxAttempts } = policyView(policies.get(name) ?? policies.get(DEFAULT_POLICY)!);
  return { ack, timeout, maxAttempts, signing: signingView(endpoint?.shown.signing ? endpoint : tenant) };
}

function signingView(signer: Registration | undefined): Receiving['signing'] {
  const view = signer && tenantView(signer);
  if (!view?.signing) return null;
  const { scheme, publicKeys = [], serial = null, endpointId = null } = view.signing;
  const secrets = view.secrets.flatMap(({ fingerprint, setAt, signs }) =>
    signs === undefined || fingerprint === null ? [] : { fingerprint, setAt, signs },
  );
  return { scheme, secrets, publicKeys, serial, endpointId, isShared: signer?.endpoint === undefined };
}
