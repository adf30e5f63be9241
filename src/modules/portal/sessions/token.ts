import { hash } from 'node:crypto';
import type { PortalSession } from '../../../domain/access/portal-session.js';
import type { Vault } from '../../../tenants/vault.js';

// A token is its session's id, tenant and expiry, sealed with the encryption key. So a forged or expired token, and a
// tenant that is over its limit, are all refused with no query. Only the stored session grants anything.

const PREFIX = 'cbp_';
const PURPOSE = 'portal session';

type Claims = Pick<PortalSession, 'id' | 'tenant' | 'expiresAt'>;

export function newToken({ id, tenant, expiresAt }: Claims, vault: Vault): string {
  return PREFIX + vault.seal(JSON.stringify([id, tenant, expiresAt]), PURPOSE);
}

/** Returns undefined unless this service has made the token. */
export function claimsOf(token: string, vault: Vault): Claims | undefined {
  const text = token.startsWith(PREFIX) ? vault.open(token.slice(PREFIX.length), PURPOSE) : undefined;
  if (text === undefined) return undefined;
  const [id, tenant, expiresAt] = JSON.parse(text) as [string, string, number];
  return { id, tenant, expiresAt };
}

export function hashOf(token: string): string {
  return hash('sha256', token);
}
