import { isCredentialHeader, MASK, unmaskUrl, withoutSecrets } from '../domain/secrets/mask.js';
import type { Addressee } from '../domain/ports.js';
import { nameOf } from '../domain/tenant/registration.js';
import { type Address, addressOf } from '../http/address.js';
import type { HttpRoute } from '../http/route.js';
import type { RouteSettings } from './route-settings.js';

export function routeTo({ tenant, endpoint }: Addressee, url: string, terms: RouteSettings): HttpRoute {
  const address = addressOf(url);
  return {
    destination: endpoint === undefined ? destinationAt(tenant, address) : nameOf({ tenant, endpoint }),
    tenant,
    endpoint,
    url,
    host: address?.origin.host ?? '',
    address,
    paused: terms.paused,
    limits: terms.limits,
    scope: terms.scope,
    allowHosts: terms.allowHosts,
    sign: terms.sign,
    sharedSecrets: terms.sharedSecrets,
    headers: terms.headers,
    oauth: terms.oauth,
    fault: terms.fault,
  };
}

/** The route to an address that an operator gave. Another origin gets the signature, and none of the credentials. */
export function rerouted(usual: HttpRoute, url: string, tenant: RouteSettings): HttpRoute {
  // The usual URL may have changed since, and a mask that stands for nothing any more must not go out as text.
  const address = addressOf(withoutSecrets(url, (secret) => secret !== MASK));
  if (address && address.origin.href === usual.address?.origin.href) {
    // An operator sees only the masks of the usual URL's secrets, and so may well copy them or leave the password out.
    const whole = unmaskUrl(address.origin.href + addressOf(url)?.target, usual.url);
    const { target } = addressOf(whole ?? '') ?? address;
    const ownPassword = address.origin.basic !== undefined;
    return { ...usual, url, address: { origin: ownPassword ? address.origin : usual.address.origin, target } };
  }
  const harmless = Object.entries(usual.headers ?? {}).filter(([name]) => !isCredentialHeader(name));
  return {
    ...usual,
    // With its endpoint, since all of a destination's callbacks are paused together.
    destination: destinationAt(usual.endpoint === undefined ? usual.tenant : nameOf(usual), address),
    url,
    host: address?.origin.host ?? '',
    address,
    scope: tenant.scope,
    headers: Object.fromEntries(harmless),
    oauth: undefined,
    moved: true,
  };
}

function destinationAt(tenant: string, address: Address | undefined): string {
  return `${address?.origin.href} ${tenant}`;
}
