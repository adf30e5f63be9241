import { useCaller } from '../api/queries.js';
import type { Role } from '../api/types.js';

export const ROLE_NAMES: Record<Role, string> = {
  read: 'Read-only',
  operate: 'Operator',
  admin: 'Admin',
  send: 'Send-only',
};

/** Returns why whoever is signed in may not do something that needs this role, or undefined if they may. */
export function useForbidden(needed: 'operate' | 'admin'): string | undefined {
  const { kind, role } = useCaller().data ?? {};
  const who = kind === 'user' ? 'You' : 'Your key';
  if (role === 'read') return `${who} can only read. This needs the role ${ROLE_NAMES[needed]}.`;
  if (role === 'operate' && needed === 'admin') {
    return `${who} can’t change tenants’ settings, erase or manage keys. This needs the role Admin.`;
  }
  return undefined;
}
