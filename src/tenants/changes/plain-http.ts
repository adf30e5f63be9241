import { isIP } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { Profile } from '../../domain/tenant/registration.js';
import { addressOf, type Origin } from '../../http/address.js';
import { isPrivateName, mayConnect } from '../../http/connection/ssrf-guard.js';
import type { DnsResolver } from '../../http/connection/dns-resolver.js';
import { InvalidSetting } from './invalid-setting.js';

const IN_THE_CLEAR = 'plain http to a public address, where anyone on the way could read the credentials';

/** Refuses a change from https to http that keeps stored secrets in use. `kept` names the fields of those secrets. */
export function checkDowngrade(old: Profile, next: Profile, kept: string[]): void {
  const advice = 'keep https, or write each secret anew or as null';
  if (isDowngrade(old.url, next.url) && kept.length > 0) {
    throw new InvalidSetting('url', `changes from https to http, and would keep ${kept.join(', ')}; ${advice}`);
  }
  if (isDowngrade(tokenUrlOf(old), tokenUrlOf(next)) && kept.includes('auth.clientSecret')) {
    throw new InvalidSetting(
      'auth.tokenUrl',
      `changes from https to http, and would keep auth.clientSecret; ${advice}`,
    );
  }
}

/**
 * Refuses a new `tokenUrl`, `auth` or `tls` on plain http to a public address. An endpoint that already has one goes on
 * working, and its other settings can still be changed.
 */
export async function checkPlainHttp(
  old: Profile,
  next: Profile,
  resolver: Pick<DnsResolver, 'resolve'>,
): Promise<void> {
  const isNew = (field: 'auth' | 'tls'): boolean =>
    next[field] !== undefined && !isDeepStrictEqual(next[field], old[field]);
  if (isNew('auth') && (await isPublicHttp(originOf(tokenUrlOf(next)), resolver))) {
    throw new InvalidSetting('auth.tokenUrl', `is ${IN_THE_CLEAR}; write an https URL`);
  }

  const origin = originOf(next.url);
  const hasMoved = origin?.href !== originOf(old.url)?.href;
  const field = (['auth', 'tls'] as const).find((name) => isNew(name) || (hasMoved && next[name]));
  if (!field || !(await isPublicHttp(origin, resolver))) return;
  const harm = field === 'auth' ? `would go over ${IN_THE_CLEAR}` : 'has no effect on plain http';
  throw new InvalidSetting(field, `${harm}; give the endpoint an https URL`);
}

/** A name that does not resolve counts as public, since it may resolve to a public address tomorrow. */
async function isPublicHttp(origin: Origin | undefined, resolver: Pick<DnsResolver, 'resolve'>): Promise<boolean> {
  if (!origin || origin.secure) return false;
  const { hostname } = origin;
  if (isIP(hostname)) return mayConnect(hostname, []);
  if (isPrivateName(hostname)) return false;
  const addresses = await resolver.resolve(hostname).catch(() => undefined);
  return addresses?.some((address) => mayConnect(address, [])) ?? true;
}

function isDowngrade(from: string | undefined, to: string | undefined): boolean {
  return originOf(from)?.secure === true && originOf(to)?.secure === false;
}

export function originOf(url = ''): Origin | undefined {
  return addressOf(url)?.origin;
}

export function tokenUrlOf({ auth }: Profile): string | undefined {
  return auth?.type === 'oauth2' ? auth.tokenUrl : undefined;
}
