// The service's own types, so that the console fails to compile when a reply changes. None of its code is bundled.
export type * from '../../../src/api/schemas/callbacks.js';
export type * from '../../../src/api/schemas/key.js';
export type * from '../../../src/api/schemas/overview.js';
export type * from '../../../src/api/schemas/policies.js';
export type * from '../../../src/api/schemas/problem.js';
export type * from '../../../src/api/schemas/rejections.js';
export type * from '../../../src/api/schemas/replays.js';
export type * from '../../../src/api/schemas/tenants.js';
export type * from '../../../src/tenants/change.js';
