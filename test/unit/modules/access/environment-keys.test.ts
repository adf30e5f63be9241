import { expect, it } from 'vitest';
import { newKey } from '../../../../src/domain/access/stored-key.js';
import { EnvironmentKeys } from '../../../../src/modules/access/environment-keys.js';

const keysOf = (settings) => new EnvironmentKeys({ apiKey: [], apiKeyOperate: [], apiKeyRead: [], ...settings });
const keys = keysOf({ apiKey: ['new', 'old', 'both'], apiKeyOperate: ['only'], apiKeyRead: ['both', 'reader'] });

it.each([
  ['old', 'admin', 'CALLBACKD_API_KEY#2'],
  ['only', 'operate', 'CALLBACKD_API_KEY_OPERATE'],
  ['reader', 'read', 'CALLBACKD_API_KEY_READ#2'],
  ['both', 'admin', 'CALLBACKD_API_KEY#3'],
])('gives the key %j the role %s and the name %s', (key, role, name) =>
  expect(keys.principalOf(key)).toEqual({ kind: 'key', role, name }),
);

it.each(['new,old', 'OLD', ''])('refuses %j', (key) => expect(keys.principalOf(key)).toBeUndefined());

it('does not make an admin of a stored key that was put there for the command line', () => {
  const stored = newKey();
  expect(keysOf({ apiKey: [stored] }).principalOf(stored)).toBeUndefined();
});

it("gives a session its key's present role, and none once the key is gone", () => {
  const proof = keys.proofOf('old', 'session');
  expect(keysOf({ apiKeyRead: ['old'] }).principalOfProof(proof, 'session')?.role).toBe('read');
  expect(keysOf({ apiKey: ['new'] }).principalOfProof(proof, 'session')).toBeUndefined();
});
