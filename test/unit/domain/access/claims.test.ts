import { expect, it } from 'vitest';
import { groupsIn, nameIn } from '../../../../src/domain/access/claims.js';

it.each([
  ['groups', { groups: ['a', 7, 'b'] }, ['a', 'b']],
  ['groups', { groups: 'Payments Ops' }, ['Payments Ops']],
  ['realm_access.roles', { realm_access: { roles: ['a'] } }, ['a']],
  ['https://platform.example/roles', { 'https://platform.example/roles': ['a'] }, ['a']],
  ['realm_access.roles', { realm_access: null }, undefined],
])('reads the claim %s of %j', (claim, claims, groups) => {
  expect(groupsIn({ sub: '1', ...claims }, claim)).toEqual(groups);
});

it.each([
  [{ email: 'ann@platform.example', preferred_username: 'ann' }, 'ann@platform.example'],
  [{ email: 'bo@platform.example', email_verified: false, preferred_username: 'ann' }, 'ann'],
  [{ email: '' }, '1'],
])('names a person with %j %s', (claims, name) => expect(nameIn({ sub: '1', ...claims })).toBe(name));
