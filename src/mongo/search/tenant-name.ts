import { nameOf } from '../../domain/tenant/registration.js';
import { statesOf } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';
import { registrationsOf } from '../tenants/documents.js';

/**
 * Corrects the case of a tenant's name. `Shop` and `shop` may be two tenants, so a name stays as it was typed if a
 * tenant has exactly that name, or if several have it in other cases.
 */
async function storedTenantName(mongo: Mongo, typed: string): Promise<string> {
  const onlyId = { projection: { _id: 1 } };
  if (await statesOf(mongo).findOne({ tenant: typed }, onlyId)) return typed;
  if (await registrationsOf(mongo).findOne({ _id: nameOf({ tenant: typed }) }, onlyId)) return typed;
  const names = await statesOf(mongo).distinct('tenant');
  const alike = names.filter((name) => name?.toLowerCase() === typed.toLowerCase());
  return alike.length === 1 ? alike[0]! : typed;
}

/** `filter` with its tenant's name corrected. A filter that confines a merchant to its own tenant is left alone. */
export async function withStoredTenant<Filter extends { tenant?: string; visibleHosts?: unknown }>(
  mongo: Mongo,
  filter: Filter,
): Promise<Filter> {
  if (filter.tenant === undefined || filter.visibleHosts) return filter;
  return { ...filter, tenant: await storedTenantName(mongo, filter.tenant) };
}
