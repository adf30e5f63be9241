// The console uses the service's own types, so that it fails to compile when a reply changes. Types are not
// bundled.
export type { Role } from '../../../src/domain/access/principal.js';
export type { ProblemView } from '../../../src/api/problem.js';
export type * from '../../../src/modules/access/access.schemas.js';
export type * from '../../../src/modules/audit/audit.schemas.js';
export type * from '../../../src/modules/callbacks/callbacks.schemas.js';
export type { RefusalCode } from '../../../src/modules/callbacks/refusal.js';
export type * from '../../../src/modules/destinations/destinations.schemas.js';
export type * from '../../../src/modules/erasures/erasures.schemas.js';
export type * from '../../../src/modules/overview/overview.schemas.js';
export type { PauseView } from '../../../src/modules/pause/pause.schemas.js';
export type * from '../../../src/modules/policies/policies.schemas.js';
export type { CreatedSession as PortalSession } from '../../../src/modules/portal/sessions/sessions.schemas.js';
export type * from '../../../src/modules/rejections/rejections.schemas.js';
export type * from '../../../src/modules/replays/replays.schemas.js';
export type * from '../../../src/modules/tenants/rotation.schemas.js';
export type * from '../../../src/modules/tenants/tenants.schemas.js';
export type * from '../../../src/tenants/changes/schema.js';
