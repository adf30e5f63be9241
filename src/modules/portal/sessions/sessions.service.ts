import { randomBytes } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import { iso } from '../../../api/fields.js';
import { Problem } from '../../../api/problem.js';
import type { Settings } from '../../../config/settings.js';
import { changesBetween } from '../../../domain/access/changes.js';
import type { Principal } from '../../../domain/access/principal.js';
import { HOUR } from '../../../domain/text/duration.js';
import { quote } from '../../../domain/text/quote.js';
import { PortalSessionStore } from '../../../mongo/access/portal-sessions.js';
import { TenantStore } from '../../../mongo/tenants/store.js';
import { Vault } from '../../../tenants/vault.js';
import { AuditService } from '../../audit/audit.service.js';
import { SETTINGS } from '../../infrastructure/config.module.js';
import type { CreatedSession, NewSession } from './sessions.schemas.js';
import { hashOf, newToken } from './token.js';

/** Makes and revokes portal sessions, for the platform's backend. */
@Injectable()
export class PortalSessionsService {
  constructor(
    @Inject(PortalSessionStore) private readonly store: PortalSessionStore,
    @Inject(TenantStore) private readonly tenants: TenantStore,
    @Inject(AuditService) private readonly audit: AuditService,
    @Inject(Vault) private readonly vault: Vault,
    @Inject(SETTINGS) private readonly settings: Pick<Settings, 'portalUrl' | 'publicUrl'>,
  ) {}

  /** `ownUrl` is where the caller reached this service. The link uses it if no setting says better. */
  async create(principal: Principal, tenant: string, options: NewSession, ownUrl: string): Promise<CreatedSession> {
    const id = `ps_${randomBytes(16).toString('hex')}`;
    const createdAt = Date.now();
    const expiresAt = createdAt + (options.expiresIn ?? HOUR);
    const token = newToken({ id, tenant, expiresAt }, this.vault);
    const grant = { user: options.user || undefined, readOnly: options.readOnly ?? false, hosts: options.hosts ?? [] };
    const locale = options.locale || undefined;
    const tenantRemovedAt = (await this.tenants.load({ tenant }))?.removal?.at;

    const changes = changesBetween(undefined, { ...grant, expiresAt: iso(expiresAt) });
    await this.audit.record(principal, { action: 'portal-session.create', tenant, target: id, changes }, () =>
      this.store.add({ id, tokenHash: hashOf(token), tenant, ...grant, locale, createdAt, expiresAt, tenantRemovedAt }),
    );
    // The link names the locale too, so that the page has it even when the session has ended.
    const fragment = new URLSearchParams({ ...(locale && { locale }), token });
    return {
      id,
      token,
      url: `${this.settings.portalUrl ?? this.settings.publicUrl ?? ownUrl}/portal/#${fragment.toString()}`,
      expiresAt: iso(expiresAt),
    };
  }

  /** With no `id`, it revokes all of the tenant's sessions. */
  async revoke(principal: Principal, tenant: string, id?: string): Promise<void> {
    const event = { action: 'portal-session.revoke', tenant, target: id } as const;
    const existed = await this.audit.record(principal, event, () => this.store.revoke(tenant, id));
    if (existed || id === undefined) return;
    throw new Problem(404, `Tenant ${quote(tenant)} has no portal session ${quote(id)}; it may have ended already`);
  }
}
