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
import { type Address, addressOf, basic } from '../http/address.js';
import { networkOf } from '../http/connection/ssrf-guard.js';
import type { HttpRoute, OAuthClient, ConnectionScope } from '../http/route.js';
import { signerOf } from '../http/signing.js';
import { opened } from './secrets.js';
import type { Vault } from './vault.js';

/** The part of a route that follows from registrations alone, and so is worked out once for each change. */
export type RouteSettings = Omit<
  HttpRoute,
  'destination' | 'tenant' | 'endpoint' | 'url' | 'host' | 'address' | 'moved'
>;

export const UNREGISTERED: RouteSettings = { paused: false, limits: [], scope: { key: '', allowNetworks: [] } };

/** A tenant's terms are laid over `UNREGISTERED`, and an endpoint's over its tenant's. */
export function routeSettingsOf(
  registration: Registration,
  under: RouteSettings,
  vault: Vault,
): RouteSettings & { url?: string } {
  const profile = opened(registration, vault);
  const paused = under.paused || registration.paused;
  if (!profile) return { ...under, paused, url: registration.shown.url, fault: unopened(registration) };

  const { signing, auth, ratePerSecond, concurrency } = profile;
  const limit: Limit = { key: nameOf(registration), ratePerSecond, concurrency };
  const scope = scopeOf(profile, under.scope);
  return {
    url: profile.url,
    paused,
    limits: (ratePerSecond ?? concurrency) === undefined ? under.limits : [limit, ...under.limits],
    scope,
    allowHosts: profile.allowHosts ?? under.allowHosts,
    sign: signing ? signerOf(signing, endpointIdOf(registration)) : under.sign,
    sharedSecrets: [...(under.sharedSecrets ?? []), ...sharedSecretsOf(profile)],
    headers: headersOf(profile),
    oauth: auth?.type === 'oauth2' ? clientOf(auth, scope) : undefined,
    fault: under.fault,
  };
}

function unopened({ tenant, endpoint }: Registration): string {
  const whose = `${endpoint === undefined ? '' : `endpoint ${JSON.stringify(endpoint)} of `}tenant ${JSON.stringify(tenant)}`;
  return `no key in CALLBACKD_ENCRYPTION_KEY opens the secrets of ${whose}; add the key that they were saved with, or save them again`;
}

function scopeOf({ allowNetworks, tls }: Profile, under: ConnectionScope): ConnectionScope {
  if (!allowNetworks && !tls) return under;
  const key = digest(JSON.stringify([under.key, allowNetworks, tls]));
  return { key, allowNetworks: allowNetworks?.map(networkOf) ?? under.allowNetworks, tls };
}

function headersOf({ auth, headers }: Profile): Profile['headers'] {
  if (auth?.type === 'basic') return { authorization: basic(`${auth.username}:${auth.password}`), ...headers };
  return auth?.type === 'bearer' ? { authorization: `Bearer ${auth.token}`, ...headers } : headers;
}

/** A receiver has only the public half of a key pair. It may keep a `whsec_` secret without that prefix. */
function sharedSecretsOf({ signing, auth }: Profile): string[] {
  const symmetric = signing?.secrets.filter((secret) => !/^(?:whsk_|-----BEGIN)/.test(secret)) ?? [];
  const secrets = symmetric.map((secret) => secret.replace(/^whsec_/, ''));
  return auth?.type === 'oauth2' ? [...secrets, auth.clientSecret] : secrets;
}

function clientOf(auth: Extract<Auth, { type: 'oauth2' }>, endpoint: ConnectionScope): OAuthClient {
  const { tokenUrl, clientId, clientSecret } = auth;
  const parameters = Object.fromEntries(TOKEN_PARAMETERS.flatMap((name) => (auth[name] ? [[name, auth[name]]] : [])));
  const key = digest(JSON.stringify([endpoint.key, auth]));
  // A receiver with a private authority may well take its tokens from a public server.
  const scope: ConnectionScope = endpoint.tls?.ca
    ? { ...endpoint, key: `${endpoint.key}+`, publicToo: true }
    : endpoint;
  return { key, tokenUrl: addressOf(tokenUrl) as Address, scope, clientId, clientSecret, parameters };
}
