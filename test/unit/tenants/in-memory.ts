import { randomBytes } from 'node:crypto';
import { validated } from '../../../src/api/validation.interceptor.js';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import { nameOf, type Registration } from '../../../src/domain/tenant/registration.js';
import { endpointView, tenantView } from '../../../src/modules/tenants/tenants.views.js';
import { TenantCache } from '../../../src/tenants/cache.js';
import { endpointChangeSchema, tenantChangeSchema } from '../../../src/tenants/changes/schema.js';
import { Registrar } from '../../../src/tenants/registrar.js';
import { openProfile } from '../../../src/tenants/secrets.js';
import { Vault } from '../../../src/tenants/vault.js';
import { NO_AUDIT, STAFF } from '../../support/principal.js';

export const SHOP = { tenant: 'shop' };
export const MAIN = { tenant: 'shop', endpoint: 'main' };

/** A registrar on a map, and the cache from which a worker would send. */
export function inMemory(key = randomBytes(32)) {
  const vault = new Vault([key]);
  const documents = new Map<string, Registration>();
  const cache = new TenantCache(vault);
  const store: any = {
    load: async (addressee) => documents.get(nameOf(addressee)),
    everyEndpoint: (tenant) => [...documents.values()].filter((each) => each.tenant === tenant && each.endpoint),
    async save(registration: Registration) {
      documents.set(nameOf(registration), registration);
      cache.apply(registration);
      return true;
    },
  };
  const registrar = new Registrar(store, vault, PRESETS, NO_AUDIT);
  const changeOf = (addressee, body) => validated(addressee.endpoint ? endpointChangeSchema : tenantChangeSchema, body);
  return {
    vault,
    store,
    registrar,
    documents,
    cache,
    put: (addressee, body) => registrar.put(STAFF, addressee, changeOf(addressee, body)),
    patch: (addressee, body) => registrar.patch(STAFF, addressee, changeOf(addressee, body)),
    rotate: async (addressee, rotation = {}) => (await registrar.rotate(STAFF, addressee, rotation))!,
    finish: (addressee, fingerprint?: string) => registrar.finishRotation(STAFF, addressee, fingerprint),
    profile: (addressee) => openProfile(documents.get(nameOf(addressee))!, vault)!,
    view: async (addressee): Promise<any> =>
      (addressee.endpoint ? endpointView : tenantView)((await registrar.get(addressee))!),
  };
}
