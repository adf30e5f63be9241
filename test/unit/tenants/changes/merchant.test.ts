import { describe, expect, it } from 'vitest';
import { PRESETS } from '../../../../src/domain/policy/presets.js';
import { nameOf } from '../../../../src/domain/tenant/registration.js';
import { Registrar } from '../../../../src/tenants/registrar.js';
import { openProfile } from '../../../../src/tenants/secrets.js';
import { Vault } from '../../../../src/tenants/vault.js';
import { NO_AUDIT, STAFF } from '../../../support/principal.js';

const ENDPOINT = { tenant: 'shop', endpoint: 'orders' };
const PRINCIPALS = { staff: STAFF, merchant: { kind: 'merchant', name: 'bo', role: 'operate', tenant: 'shop' } };
const URL = 'https://shop.example/hook';
const ELSEWHERE = 'https://other.example/hook';
const OAUTH = { type: 'oauth2', tokenUrl: 'https://id.example/token', clientId: 'id', clientSecret: 'staff-secret' };
// Nothing connects to these addresses.
const ADDRESSES = { 'ledger.example': ['10.0.0.5'], 'shop.example': ['1.1.1.1'] };

/** An endpoint that staff have registered, in a store in memory. */
async function registered(settings, tenant = {}) {
  const stored = new Map();
  const store = {
    everyEndpoint: () => [],
    load: async (name) => stored.get(nameOf(name)),
    save: async (next) => stored.set(nameOf(next), next),
  };
  const resolver = { resolve: async (name) => ADDRESSES[name] ?? Promise.reject(new Error('no such name')) };
  const vault = new Vault([Buffer.alloc(32)]);
  const registrar = new Registrar(store as never, vault, PRESETS, NO_AUDIT, resolver);
  await registrar.put(STAFF, { tenant: 'shop' }, tenant);
  await registrar.put(STAFF, ENDPOINT, { url: URL, ...settings });
  const opened = () => ({ ...stored.get(nameOf(ENDPOINT)), profile: openProfile(stored.get(nameOf(ENDPOINT)), vault) });
  return {
    put: (author, change) => registrar.put(PRINCIPALS[author], ENDPOINT, change).then(opened),
    patch: (author, change) => registrar.patch(PRINCIPALS[author], ENDPOINT, change).then(opened),
    setPaused: (author, paused) => registrar.setPaused(PRINCIPALS[author], ENDPOINT, paused).then(opened),
  };
}

describe("a merchant's change to an endpoint", () => {
  const staffs = { auth: OAUTH, headers: { 'X-Api-Key': 'staff-key', 'X-Shop': '42' }, ratePerSecond: 5 };

  it("keeps staff's credentials at the same origin, and staff's limits even in a PUT", async () => {
    const endpoint = await registered(staffs);
    const { profile } = await endpoint.put('merchant', { url: `${URL}/v2` });
    expect(profile).toEqual({ url: `${URL}/v2`, auth: OAUTH, headers: { 'X-Api-Key': 'staff-key' }, ratePerSecond: 5 });
  });

  it("takes only the merchant's own credentials to another origin", async () => {
    const endpoint = await registered(staffs);
    await endpoint.patch('merchant', { headers: { 'X-Token': 'mine' } });
    const { profile } = await endpoint.patch('merchant', { url: ELSEWHERE });
    expect(profile).toEqual({ url: ELSEWHERE, headers: { 'X-Shop': '42', 'X-Token': 'mine' }, ratePerSecond: 5 });
  });

  it("does not make a credential the merchant's by writing its mask back, and staff take one over by changing it", async () => {
    const endpoint = await registered(staffs);
    await endpoint.patch('merchant', {
      auth: { clientSecret: '***' },
      headers: { 'x-api-key': '***', 'X-Token': 'a' },
    });
    await endpoint.patch('staff', { headers: { 'X-Token': 'b' } });
    const { profile } = await endpoint.patch('merchant', { url: ELSEWHERE });
    expect(profile).toEqual({ url: ELSEWHERE, headers: { 'X-Shop': '42' }, ratePerSecond: 5 });
  });

  it.each([
    { url: ELSEWHERE, headers: { 'X-Api-Key': '***' } },
    { auth: { ...OAUTH, tokenUrl: ELSEWHERE, clientSecret: '***' } },
    { auth: { ...OAUTH, audience: 'ledger', clientSecret: '***' } },
  ])("can't use staff's secret in %j", async (change) => {
    const endpoint = await registered(staffs);
    await expect(endpoint.patch('merchant', change)).rejects.toThrow('write the secret');
  });

  it.each([
    [{ url: 'http://10.0.0.5/' }, 'url'],
    [{ url: 'https://ledger.example/' }, 'url'],
    [{ url: 'https://ledger.svc/' }, 'url'],
    [{ auth: { ...OAUTH, tokenUrl: 'https://ledger.example/' } }, 'auth.tokenUrl'],
  ])('is refused for %j, which is not public', async (change, field) => {
    const endpoint = await registered({});
    await expect(endpoint.patch('merchant', change)).rejects.toMatchObject({
      field,
      message: expect.stringContaining('not a public address'),
    });
  });

  it("may use the tenant's allowNetworks, and must keep to its allowHosts", async () => {
    const endpoint = await registered(
      {},
      { allowNetworks: ['10.0.0.0/24'], allowHosts: ['shop.example', 'ledger.example'] },
    );
    expect((await endpoint.patch('merchant', { url: 'https://ledger.example/' })).setByMerchant).toEqual({
      url: true,
      origin: true,
    });
    await expect(endpoint.patch('merchant', { url: ELSEWHERE })).rejects.toThrow('approved');
  });

  it('may leave a private URL of staff as it is, but not change its path or what is sent to it', async () => {
    const url = 'http://10.0.0.5/hook';
    const endpoint = await registered({ url });
    expect((await endpoint.put('merchant', { url, types: ['refund.*'] })).setByMerchant).toBeUndefined();
    await expect(endpoint.patch('merchant', { url: 'http://10.0.0.5/admin' })).rejects.toThrow('not a public address');
    await expect(endpoint.patch('merchant', { headers: { 'X-Shop': '43' } })).rejects.toMatchObject({
      field: 'headers',
    });
    await expect(endpoint.patch('merchant', { auth: { type: 'bearer', token: 'mine' } })).rejects.toMatchObject({
      field: 'auth',
    });
  });

  it("marks the URL as the merchant's until staff give it another host", async () => {
    const endpoint = await registered({});
    expect((await endpoint.patch('merchant', { url: `${URL}/v2` })).setByMerchant).toEqual({ url: true });
    await endpoint.patch('merchant', { url: ELSEWHERE });
    const { setByMerchant } = await endpoint.put('staff', { url: 'https://other.example:8443/v2' });
    expect(setByMerchant).toEqual({ url: true, origin: true });
    expect((await endpoint.patch('staff', { url: URL })).setByMerchant).toBeUndefined();
  });

  it('does not turn a pause by staff into one by the merchant', async () => {
    const endpoint = await registered({});
    expect((await endpoint.setPaused('merchant', true)).pausedBy).toBe('merchant');
    expect((await endpoint.setPaused('staff', true)).pausedBy).toBe('staff');
    expect((await endpoint.setPaused('merchant', true)).pausedBy).toBe('staff');
  });
});
