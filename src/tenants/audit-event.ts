import type { AuditEvent } from '../domain/access/audit.js';
import { changesBetween } from '../domain/access/changes.js';
import type { Addressee } from '../domain/ports.js';
import type { Profile, Registration } from '../domain/tenant/registration.js';
import { maskProfile, openProfile } from './secrets.js';
import type { Vault } from './vault.js';

/** Describes a change of a tenant or an endpoint. The secrets are decrypted for it, so that a replaced one shows. */
export function registrationEvent(
  verb: string,
  { tenant, endpoint }: Addressee,
  before: Registration | undefined,
  after: Registration | undefined,
  vault: Vault,
): AuditEvent {
  const fieldsOf = (registration?: Registration): (Profile & { paused: boolean }) | undefined =>
    registration && { ...(openProfile(registration, vault) ?? registration.shown), paused: registration.paused };
  return {
    action: `${endpoint === undefined ? 'tenant' : 'endpoint'}.${verb}`,
    tenant,
    target: endpoint ?? tenant,
    changes: changesBetween(fieldsOf(before), fieldsOf(after), maskProfile),
  };
}
