import { randomBytes } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { PRESETS } from '../../../../src/domain/policy/presets.js';
import type { Profile } from '../../../../src/domain/tenant/registration.js';
import { Registrar } from '../../../../src/tenants/registrar.js';
import { maskProfile } from '../../../../src/tenants/secrets.js';
import { Vault } from '../../../../src/tenants/vault.js';
import { newAuthority } from '../../../support/merchants/authority.js';
import { NO_AUDIT, STAFF } from '../../../support/principal.js';

// Nothing here opens a socket. The addresses are only checked.
const ADDRESSES = {
  'shop.example': ['93.184.216.34'],
  'orders.corp.example': ['10.0.0.7'],
  'both.example': ['10.0.0.7', '93.184.216.34'],
};
const names = { resolve: async (name: string) => ADDRESSES[name] ?? Promise.reject(new Error('no address')) };

const main = { tenant: 'shop', endpoint: 'main' };
const auth = { type: 'bearer' as const, token: 'abc' };
const oauth = { type: 'oauth2' as const, tokenUrl: 'https://shop.example/token', clientId: 'id', clientSecret: 's' };
const tls = { ca: (await newAuthority()).cert };

/** Returns the field that is refused, or undefined if the change is saved. */
async function refused(method: 'put' | 'patch', change: object, shown?: Profile) {
  const store: any = { load: async () => shown && { ...main, revision: 1, shown }, save: async () => true };
  const saving = new Registrar(store, new Vault([randomBytes(32)]), PRESETS, NO_AUDIT, names)[method](
    STAFF,
    main,
    change,
  );
  return saving.then(
    () => undefined,
    (error) => error.field ?? error,
  );
}

describe('on plain http', () => {
  it.each(['shop.example', 'both.example', 'unknown.example', '93.184.216.34', '[2606:2800:220:1::1]'])(
    'to %s, which may be public, new credentials are refused',
    async (host) => {
      const url = `http://${host}/`;
      expect(await refused('put', { url, auth })).toBe('auth');
      expect(await refused('put', { url, tls })).toBe('tls');
      expect(await refused('put', { url: 'https://shop.example', auth: { ...oauth, tokenUrl: url } })).toBe(
        'auth.tokenUrl',
      );
      expect(await refused('put', { url, signing: { scheme: 'stripe', secrets: ['long-enough'] } })).toBeUndefined();
    },
  );

  it.each(['127.0.0.1', '10.0.0.7:8080', '[::1]', 'orders', 'orders.pay.svc.cluster.local', 'orders.corp.example'])(
    'to %s, which is private, new credentials are saved',
    async (host) => {
      const url = `http://${host}/`;
      expect(await refused('put', { url, tls, auth: { ...oauth, tokenUrl: url } })).toBeUndefined();
    },
  );

  it('an endpoint that has credentials already can be edited, but not given new ones or a new public host', async () => {
    const old = { url: 'http://shop.example/', auth: { ...oauth, tokenUrl: 'http://shop.example/token' } };
    expect(await refused('put', { ...maskProfile(old), url: `${old.url}new`, concurrency: 2 }, old)).toBeUndefined();
    expect(await refused('patch', { auth: null }, old)).toBeUndefined();
    expect(await refused('patch', { auth }, old)).toBe('auth');
    expect(await refused('patch', { auth: { clientSecret: 'new' } }, old)).toBe('auth.tokenUrl');
    expect(await refused('patch', { url: 'http://both.example/' }, old)).toBe('auth');
  });
});

describe('a change of https to http', () => {
  const [secure, url] = ['https://10.0.0.7/', 'http://10.0.0.7/'];

  it.each<Profile>([
    { auth },
    { auth: oauth },
    { headers: { 'X-Api-Key': 'key' } },
    { signing: { scheme: 'stripe', secrets: ['s'] } },
  ])('is refused while it keeps %j, and saved once that is written again or removed', async (settings) => {
    const old = { url: secure, ...settings };
    for (const method of ['put', 'patch'] as const) {
      expect(await refused(method, { url }, old)).toBe('url');
      expect(await refused(method, { ...maskProfile(old), url }, old)).toBe('url');
      expect(await refused(method, { ...old, url }, old)).toBeUndefined();
      expect(await refused(method, { url, [Object.keys(settings)[0]]: null }, old)).toBeUndefined();
    }
  });

  it('is refused for a token URL that keeps its client secret', async () => {
    const old = { url: secure, auth: oauth };
    expect(await refused('patch', { auth: { tokenUrl: url } }, old)).toBe('auth.tokenUrl');
    expect(await refused('patch', { auth: { tokenUrl: url, clientSecret: 'new' } }, old)).toBeUndefined();
  });
});
