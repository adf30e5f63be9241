import { digest } from '../domain/callback/ids.js';
import {
  type Auth,
  endpointIdOf,
  nameOf,
  type Profile,
  type Registration,
  TOKEN_PARAMETERS,
} from '../domain/tenant/registration.js';
import type { Limit } from '../domain/destination/route.js';
import { type Address, addressOf, basicAuth } from '../http/address.js';
import { networkOf } from '../http/connection/ssrf-guard.js';
import type { HttpRoute, OAuthClient, ConnectionScope } from '../http/route.js';
import { signerOf } from '../http/signing.js';
import { openProfile } from './secrets.js';
import type { Vault } from './vault.js';

/** The part of a route that depends only on registrations, and so is computed once for each change to them. */
export type RouteSettings = Omit<HttpRoute, 'destination' | 'tenant' | 'endpoint' | 'url' | 'host' | 'address'>;

export const UNREGISTERED: RouteSettings = { paused: false, limits: [], scope: { key: '', allowNetworks: [] } };

/** A tenant's settings override `UNREGISTERED`, and an endpoint's override its tenant's. */
export function routeSettingsOf(
  registration: Registration,
  inherited: RouteSettings,
  vault: Vault,
): RouteSettings & { url?: string } {
  const profile = openProfile(registration, vault);
  const paused = inherited.paused || registration.paused;
  if (!profile) return { ...inherited, paused, url: registration.shown.url, fault: lostKeyMessage(registration) };

  const { signing, auth, ratePerSecond, concurrency } = profile;
  const limit: Limit = { key: nameOf(registration), ratePerSecond, concurrency };
  const scope = scopeOf(profile, inherited.scope);
  const { setByMerchant } = registration;
  return {
    url: profile.url,
    paused,
    limits: (ratePerSecond ?? concurrency) === undefined ? inherited.limits : [limit, ...inherited.limits],
    scope: setByMerchant?.url ? merchantScope(scope) : scope,
    allowHosts: profile.allowHosts ?? inherited.allowHosts,
    sign: signing ? signerOf(signing, endpointIdOf(registration, signing)) : inherited.sign,
    sharedSecrets: [...(inherited.sharedSecrets ?? []), ...sharedSecretsOf(profile)],
    headers: headersOf(profile),
    oauth:
      auth?.type === 'oauth2'
        ? clientOf(auth, setByMerchant?.tokenUrl ? merchantTokenScope(scope, auth.tokenUrl, profile.url) : scope)
        : undefined,
    moved: setByMerchant?.origin,
    fault: inherited.fault,
  };
}

function lostKeyMessage({ tenant, endpoint }: Registration): string {
  const owner = `${endpoint === undefined ? '' : `endpoint ${JSON.stringify(endpoint)} of `}tenant ${JSON.stringify(tenant)}`;
  return `no key in CALLBACKD_ENCRYPTION_KEY opens the secrets of ${owner}; add the key that they were saved with, or save them again`;
}

function scopeOf({ allowNetworks, tls }: Profile, inherited: ConnectionScope): ConnectionScope {
  if (!allowNetworks && !tls) return inherited;
  const key = digest(JSON.stringify([inherited.key, allowNetworks, tls]));
  return { key, allowNetworks: allowNetworks?.map(networkOf) ?? inherited.allowNetworks, tls };
}

/** It has a key of its own, or it could reuse a connection that was opened to one of the platform's services. */
export function merchantScope(scope: ConnectionScope): ConnectionScope {
  return { ...scope, key: `${scope.key}merchant`, isMerchantUrl: true };
}

/** Only staff can set a client certificate, and they meant it for the endpoint's origin alone. */
function merchantTokenScope(scope: ConnectionScope, tokenUrl: string, endpointUrl = ''): ConnectionScope {
  const isAtEndpoint = addressOf(tokenUrl)?.origin.href === addressOf(endpointUrl)?.origin.href;
  if (isAtEndpoint || !scope.tls?.cert) return merchantScope(scope);
  return merchantScope({ ...scope, key: `${scope.key}anonymous`, tls: { ca: scope.tls.ca } });
}

function headersOf({ auth, headers }: Profile): Profile['headers'] {
  if (auth?.type === 'basic') return { authorization: basicAuth(`${auth.username}:${auth.password}`), ...headers };
  return auth?.type === 'bearer' ? { authorization: `Bearer ${auth.token}`, ...headers } : headers;
}

/**
 * Private keys are left out, since a receiver has only the public half. It may store a `whsec_` secret without the
 * prefix.
 */
function sharedSecretsOf({ signing, auth }: Profile): string[] {
  const symmetric = signing?.secrets.filter((secret) => !/^(?:whsk_|-----BEGIN)/.test(secret)) ?? [];
  const secrets = symmetric.map((secret) => secret.replace(/^whsec_/, ''));
  return auth?.type === 'oauth2' ? [...secrets, auth.clientSecret] : secrets;
}

function clientOf(auth: Extract<Auth, { type: 'oauth2' }>, endpoint: ConnectionScope): OAuthClient {
  const { tokenUrl, clientId, clientSecret } = auth;
  const parameters = Object.fromEntries(TOKEN_PARAMETERS.flatMap((name) => (auth[name] ? [[name, auth[name]]] : [])));
  const key = digest(JSON.stringify([endpoint.key, auth]));
  // A receiver with a private authority may well get its tokens from a public server.
  const scope: ConnectionScope = endpoint.tls?.ca
    ? { ...endpoint, key: `${endpoint.key}+`, trustsPublicRoots: true }
    : endpoint;
  return { key, tokenUrl: addressOf(tokenUrl) as Address, scope, clientId, clientSecret, parameters };
}
