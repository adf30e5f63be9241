import { expect, it } from 'vitest';
import { TenantCache } from '../../../src/tenants/cache.js';
import { Vault } from '../../../src/tenants/vault.js';

it('names the widest pause that holds an endpoint', () => {
  const cache = new TenantCache(new Vault([Buffer.alloc(32)]));
  const endpoint = { tenant: 'shop', endpoint: 'orders' };
  let revision = 0;
  const after = (change: object) => {
    cache.apply({ tenant: 'shop', revision: ++revision, shown: {}, paused: true, ...change });
    return cache.whyPaused(endpoint);
  };
  expect(after({ ...endpoint, paused: false })).toBeUndefined();
  expect(after(endpoint)).toBe('endpoint_paused');
  expect(after({ ...endpoint, disabled: { reason: 'gone' } })).toBe('endpoint_disabled');
  expect(after({})).toBe('tenant_paused');
  cache.globalPause = { since: 1, by: 'ann' };
  expect(cache.whyPaused(endpoint)).toBe('everything_paused');
});
