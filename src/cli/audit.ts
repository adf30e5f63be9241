// For the commands that change MongoDB themselves. All others go through the API, which writes their entries.
import { hostname } from 'node:os';
import type { Settings } from '../config/settings.js';
import { type Principal, systemPrincipal } from '../domain/access/principal.js';
import { AuditService } from '../modules/audit/audit.service.js';
import { AuditStore } from '../mongo/access/audit.js';
import type { Mongo } from '../mongo/mongo.js';

export function auditIn(mongo: Mongo, settings: Settings): AuditService {
  return new AuditService(new AuditStore(mongo, settings));
}

/** No key vouches for this name, so its kind is `system`. */
export function localPrincipal(): Principal {
  const { SUDO_USER, USER, USERNAME } = process.env;
  return systemPrincipal(`command line: ${SUDO_USER ?? USER ?? USERNAME ?? 'unknown'}@${hostname()}`);
}
