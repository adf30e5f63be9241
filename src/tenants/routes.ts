import { isCredentialHeader, MASK, unmaskUrl, withoutSecrets } from '../domain/secrets/mask.js';
import type { Addressee } from '../domain/ports.js';
import { nameOf } from '../domain/tenant/registration.js';
import { type Address, addressOf } from '../http/address.js';
import type { HttpRoute } from '../http/route.js';
import { merchantScope, type RouteSettings } from './route-settings.js';

export function routeTo({ tenant, endpoint }: Addressee, url: string, settings: RouteSettings): HttpRoute {
  const address = addressOf(url);
  return {
    destination: endpoint === undefined ? destinationAt(tenant, address) : nameOf({ tenant, endpoint }),
    tenant,
    endpoint,
    url,
    host: address?.origin.host ?? '',
    address,
    paused: settings.paused,
    limits: settings.limits,
    scope: settings.scope,
    allowHosts: settings.allowHosts,
    sign: settings.sign,
    sharedSecrets: settings.sharedSecrets,
    headers: settings.headers,
    oauth: settings.oauth,
    moved: settings.moved,
    fault: settings.fault,
  };
}

/**
 * Returns the route to an address that an operator gave. Another origin gets the signature, but none of the
 * credentials.
 */
export function rerouted(usual: HttpRoute, url: string, tenant: RouteSettings): HttpRoute {
  // The usual URL may have changed since, and a mask whose secret is gone must not be sent as text.
  const address = addressOf(withoutSecrets(url, (secret) => secret !== MASK));
  if (address && address.origin.href === usual.address?.origin.href) {
    // An operator sees the usual URL's secrets only as masks, and so may well copy the masks or leave the password out.
    const whole = unmaskUrl(address.origin.href + addressOf(url)?.target, usual.url);
    const { target } = addressOf(whole ?? '') ?? address;
    const ownPassword = address.origin.basic !== undefined;
    return { ...usual, url, address: { origin: ownPassword ? address.origin : usual.address.origin, target } };
  }
  const isMerchantHost = usual.scope.isMerchantUrl && address?.origin.hostname === usual.address?.origin.hostname;
  const harmless = Object.entries(usual.headers ?? {}).filter(([name]) => !isCredentialHeader(name));
  return {
    ...usual,
    // The name includes the endpoint, since all of a destination's callbacks are paused together.
    destination: destinationAt(usual.endpoint === undefined ? usual.tenant : nameOf(usual), address),
    url,
    host: address?.origin.host ?? '',
    address,
    scope: isMerchantHost ? merchantScope(tenant.scope) : tenant.scope,
    headers: Object.fromEntries(harmless),
    oauth: undefined,
    moved: true,
  };
}

function destinationAt(tenant: string, address: Address | undefined): string {
  return `${address?.origin.href} ${tenant}`;
}
