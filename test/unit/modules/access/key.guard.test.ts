import { expect, it } from 'vitest';
import { principalOf } from '../../../../src/modules/access/key.guard.js';

const keys = { apiKey: ['new', 'old', 'both'], apiKeyOperate: [], apiKeyRead: ['both', 'reader'] };

it.each([
  ['Bearer old', 'admin'],
  ['bearer  reader', 'read'],
  ['Bearer both', 'admin'],
  ['Bearer new,old', undefined],
  ['Bearer OLD', undefined],
  [undefined, undefined],
])('gives the authorization %j the scope %s', (authorization, scope) =>
  expect(principalOf(keys, authorization)?.role).toBe(scope),
);

it.each(['Bearer ', 'Bearer  ', 'Bearer undefined'])('refuses %j when no key is set', (authorization) => {
  expect(principalOf({ apiKey: [], apiKeyOperate: [], apiKeyRead: [] }, authorization)).toBeUndefined();
});
