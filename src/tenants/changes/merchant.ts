// The rules for an endpoint that both staff and its merchant can change.
import { isIP } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { isCredentialHeader } from '../../domain/secrets/mask.js';
import type { Author, MerchantSettings, Profile, Registration } from '../../domain/tenant/registration.js';
import type { Origin } from '../../http/address.js';
import type { DnsResolver } from '../../http/connection/dns-resolver.js';
import { isPrivateName, mayCall, mayConnect, networkOf } from '../../http/connection/ssrf-guard.js';
import { InvalidSetting } from './invalid-setting.js';
import { originOf, tokenUrlOf } from './plain-http.js';
import type { Merge } from './merge.js';

/**
 * Limits a merge to the four fields that a merchant may write, and keeps the credentials that staff set from being used
 * in a way that staff did not choose.
 */
export function asMerchant(merge: Merge, own: MerchantSettings = {}): Merge {
  return (old, change) => {
    const usable = { ...old };
    const intended = merge(old, change);
    const hasMoved = originOf(intended.url)?.href !== originOf(old.url)?.href;
    // With another token URL or audience, staff's client secret would go elsewhere or buy another token.
    if (!own.auth && (hasMoved || !isDeepStrictEqual(intended.auth, old.auth))) delete usable.auth;
    if (hasMoved) {
      delete usable.tls;
      const follows = ([name]: [string, string]): boolean =>
        !isCredentialHeader(name) || Boolean(own.headers?.includes(name.toLowerCase()));
      const headers = Object.entries(old.headers ?? {}).filter(follows);
      usable.headers = headers.length > 0 ? Object.fromEntries(headers) : undefined;
    }
    const { url, types, headers, auth } = merge(usable, change);
    const fields = Object.entries({ ...usable, url, types, headers, auth });
    return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
  };
}

/** A setting belongs to whoever last changed it. */
export function merchantSettingsAfter(
  old: Profile,
  next: Profile,
  author: Author,
  own: MerchantSettings = {},
): MerchantSettings | undefined {
  const isOwn = (was: boolean | undefined, before: unknown, after: unknown): true | undefined =>
    (after !== undefined && (isDeepStrictEqual(before, after) ? was : author === 'merchant')) || undefined;
  // When staff correct only the scheme, the port or the path, the name still resolves to whatever the merchant wants.
  const compared = (url: string | undefined): unknown => (author === 'merchant' ? url : originOf(url)?.hostname);
  const comparedOrigin = (url: string | undefined): unknown => compared(originOf(url)?.href);
  const oldHeaders = credentialHeadersOf(old);
  const headers = [...credentialHeadersOf(next)]
    .filter(([name, value]) => isOwn(own.headers?.includes(name), oldHeaders.get(name), value))
    .map(([name]) => name);
  const settings: MerchantSettings = {
    url: isOwn(own.url, compared(old.url), compared(next.url)),
    origin: isOwn(own.origin, comparedOrigin(old.url), comparedOrigin(next.url)),
    tokenUrl: isOwn(own.tokenUrl, compared(tokenUrlOf(old)), compared(tokenUrlOf(next))),
    auth: isOwn(own.auth, old.auth, next.auth),
    headers: headers.length > 0 ? headers : undefined,
  };
  // A merchant who replaces staff's client also chooses what is sent to its token URL.
  if (author === 'merchant' && settings.auth && tokenUrlOf(next)) settings.tokenUrl = true;
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

/** Returns the pause after `author` has paused or resumed. A merchant's pause does not replace one by staff. */
export function pauseAfter(
  old: Registration,
  paused: boolean,
  author: Author,
): Pick<Registration, 'paused' | 'pausedBy'> {
  if (!paused) return { paused, pausedBy: undefined };
  return { paused, pausedBy: author === 'merchant' && old.paused ? old.pausedBy : author };
}

/** A merchant may lift its own pause and a disablement, but not a pause by staff. */
export function isPausedByStaff({ paused, pausedBy, disabled }: Registration): boolean {
  return paused && (pausedBy === undefined ? !disabled : pausedBy === 'staff');
}

/**
 * Refuses a URL or a token URL that a merchant has changed to one that the tenant may not call. Each attempt checks
 * again, so a name that does not resolve yet can be saved. No message says what a name resolves to.
 */
export async function checkMerchantUrls(
  old: Profile,
  next: Profile,
  tenant: Profile,
  resolver: Pick<DnsResolver, 'resolve'>,
): Promise<void> {
  const written: [field: string, url: string | undefined][] = [
    ['url', next.url === old.url ? undefined : next.url],
    ['auth.tokenUrl', isDeepStrictEqual(next.auth, old.auth) ? undefined : tokenUrlOf(next)],
  ];
  for (const [field, url] of written) {
    const origin = originOf(url);
    if (!origin) continue;
    if (!mayCall(origin.hostname, tenant.allowHosts)) {
      throw new InvalidSetting(field, 'is not at a host that is approved for this account; ask support to add it');
    }
    if (!(await isReachable(origin, tenant, resolver))) {
      throw new InvalidSetting(field, 'is not a public address; write one that can be reached from the internet');
    }
  }

  // Staff may have registered one of the platform's own services, which must not get headers that a merchant chose.
  const changed = (['headers', 'auth'] as const).find((name) => !isDeepStrictEqual(next[name] ?? {}, old[name] ?? {}));
  const origin = originOf(next.url);
  if (changed && origin && !(await isReachable(origin, tenant, resolver))) {
    throw new InvalidSetting(changed, "can't be changed for an endpoint that is not at a public address; ask support");
  }
}

async function isReachable(
  { hostname }: Origin,
  { allowNetworks = [] }: Profile,
  resolver: Pick<DnsResolver, 'resolve'>,
): Promise<boolean> {
  const addresses = isIP(hostname) ? [hostname] : await resolver.resolve(hostname).catch(() => undefined);
  const allowed = allowNetworks.map(networkOf);
  return addresses?.some((address) => mayConnect(address, allowed)) ?? !isPrivateName(hostname);
}

function credentialHeadersOf({ headers = {} }: Profile): Map<string, string> {
  const credentials = Object.entries(headers).filter(([name]) => isCredentialHeader(name));
  return new Map(credentials.map(([name, value]) => [name.toLowerCase(), value]));
}
