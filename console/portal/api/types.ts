// The service's own types, so that the portal fails to compile when a reply changes. No service code is bundled.
export type { ProblemView } from '../../../src/api/problem.js';
export type * from '../../../src/modules/portal/account/account.schemas.js';
export type * from '../../../src/modules/portal/callbacks/callbacks.schemas.js';
export type * from '../../../src/modules/portal/endpoints/endpoints.schemas.js';
export type { RefusalCode } from '../../../src/modules/portal/refusal.js';
export type * from '../../../src/modules/portal/replays/replays.schemas.js';
