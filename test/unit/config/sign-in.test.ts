import { expect, it } from 'vitest';
import { basePathOf, withoutBasePath } from '../../../src/config/base-path.js';
import { loadSettings } from '../../../src/config/settings.js';

const SIGN_ON = {
  PUBLIC_URL: 'https://ops.example',
  OIDC_ISSUER: 'https://id.example',
  OIDC_CLIENT_ID: 'console',
  OIDC_ROLES: 'ops=admin',
};
const load = (variables) =>
  loadSettings(
    Object.fromEntries(
      Object.entries<string>({ ...SIGN_ON, ...variables }).map(([name, value]) => [`CALLBACKD_${name}`, value]),
    ),
  );

it('reads the settings of single sign-on as people write them', () => {
  const settings = load({
    PUBLIC_URL: 'HTTPS://Ops.Example:443/callbackd/',
    OIDC_ISSUER: 'https://id.example/realms/staff/.well-known/openid-configuration',
    OIDC_ROLES: 'Payments Ops = Admin, cn=support=read,',
    OIDC_SCOPES: 'email, groups profile',
  });
  expect(settings).toMatchObject({
    publicUrl: 'https://ops.example/callbackd',
    oidcIssuer: 'https://id.example/realms/staff',
    oidcRoles: [
      { group: 'Payments Ops', role: 'admin' },
      { group: 'cn=support', role: 'read' },
    ],
    oidcScopes: ['email', 'groups', 'profile'],
  });
  expect([basePathOf(settings), basePathOf(load({}))]).toEqual(['/callbackd', '']);
});

it.each([
  [{ PUBLIC_URL: '' }, /needs CALLBACKD_PUBLIC_URL/],
  [{ PUBLIC_URL: 'ops.example' }, /write an http or https URL/],
  [{ PUBLIC_URL: 'https://ops.example/?a=1' }, /no user, query or fragment/],
  [{ PUBLIC_URL: 'https://ops.example/v1' }, /service's own/],
  [{ OIDC_ISSUER: 'http://localhost.example' }, /use https/],
  [{ OIDC_ROLES: '' }, /needs CALLBACKD_OIDC_ROLES/],
  [{ OIDC_ROLES: 'ops' }, /write group=role/],
  [{ OIDC_ROLES: 'ops=send' }, /The roles are read, operate, admin/],
])('refuses %j', (variables, message) => expect(() => load(variables)).toThrow(message));

it.each([
  ['/ops/v1/key?a=1', '/v1/key?a=1'],
  ['/ops', '/'],
  ['/ops?a=1', '/?a=1'],
  ['/v1/key', '/v1/key'],
  ['/opsx', '/opsx'],
])('serves %s under /ops as %s', (url, route) => expect(withoutBasePath(url, '/ops')).toBe(route));
