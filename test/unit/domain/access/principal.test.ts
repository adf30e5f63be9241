import { expect, it } from 'vitest';
import { allows, ROLES, systemPrincipal } from '../../../../src/domain/access/principal.js';

it.each([
  ['send', ['send']],
  ['read', ['read']],
  ['operate', ['send', 'read', 'operate']],
  ['admin', ROLES],
  [systemPrincipal('health').role, ROLES],
] as const)('lets the role %s do what needs one of %j', (role, allowed) => {
  expect(ROLES.filter((needed) => allows(role, needed))).toEqual(allowed);
});
