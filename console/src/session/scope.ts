import { useKey } from '../api/queries.js';
import type { Scope } from '../api/types.js';

export const SCOPE_NAMES: Record<Scope, string> = {
  send: 'Sending key',
  read: 'Read-only key',
  operate: 'Operator key',
  admin: 'Admin key',
};

/** Returns why the signed-in key may not do something that needs this scope, or undefined if it may. */
export function useForbidden(needed: 'operate' | 'admin'): string | undefined {
  const scope = useKey().data?.scope;
  if (scope === 'read') {
    return `Your key can only read. This needs ${needed === 'admin' ? 'CALLBACKD_API_KEY' : 'CALLBACKD_API_KEY_OPERATE'}.`;
  }
  if (scope === 'operate' && needed === 'admin') {
    return 'An operator key can’t change tenants’ settings or erase. This needs CALLBACKD_API_KEY.';
  }
  return undefined;
}
