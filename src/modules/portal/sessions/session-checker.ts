import { Inject, Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Merchant } from '../../../domain/access/portal-session.js';
import { PortalSessionStore } from '../../../mongo/access/portal-sessions.js';
import { TenantStore } from '../../../mongo/tenants/store.js';
import { withStamps } from '../../../tenants/secret-stamps.js';
import { Vault } from '../../../tenants/vault.js';
import { PortalLimits } from '../limits.js';
import { PortalRefusal } from '../refusal.js';
import { claimsOf, hashOf } from './token.js';

const ADVICE = 'open the portal again from the platform, which makes a new session';

/** Finds out whose a token is. It reads the session at every call, so a revocation takes effect at once. */
@Injectable()
export class SessionChecker {
  /** Only revocations are cached, as they are final. A revoked token then can't use up its tenant's calls. */
  private readonly revoked = new LRUCache<string, true>({ max: 10_000 });

  constructor(
    @Inject(PortalSessionStore) private readonly sessions: PortalSessionStore,
    @Inject(TenantStore) private readonly tenants: TenantStore,
    @Inject(PortalLimits) private readonly limits: PortalLimits,
    @Inject(Vault) private readonly vault: Vault,
  ) {}

  async merchantOf(token: string): Promise<Merchant> {
    const claims = claimsOf(token, this.vault);
    if (!claims) throw noSession();
    const { id, tenant, expiresAt } = claims;
    if (Date.now() >= expiresAt) throw new PortalRefusal('session_expired', `The session has expired; ${ADVICE}`);
    if (this.revoked.has(id)) throw revoked();
    this.limits.countCall(tenant);

    const [session, stored] = await Promise.all([this.sessions.get(id), this.tenants.load({ tenant })]);
    if (!session || session.tenantRemovedAt !== stored?.removal?.at) {
      this.revoked.set(id, true);
      throw revoked();
    }
    if (session.tokenHash !== hashOf(token)) throw noSession();
    return {
      principal: { kind: 'merchant', name: session.user ?? id, role: session.readOnly ? 'read' : 'admin', tenant },
      session,
      tenant,
      registration: stored && !stored.removed ? withStamps(stored, this.vault) : undefined,
      removal: stored?.removal,
    };
  }
}

function noSession(): PortalRefusal {
  return new PortalRefusal('no_session', `No session's token was sent as "Authorization: Bearer TOKEN"; ${ADVICE}`);
}

function revoked(): PortalRefusal {
  return new PortalRefusal('session_revoked', `The session has been revoked; ${ADVICE}`);
}
