import type { Audit } from '../../src/domain/access/audit.js';
import type { Principal } from '../../src/domain/access/principal.js';

export const STAFF: Principal = { kind: 'user', name: 'ann@platform.example', role: 'admin' };

/** Makes each change and keeps no entry, for tests that are about something else. */
export const NO_AUDIT: Audit = { record: (_principal, _event, change) => change() };
