/** The roles of staff, from the weakest to the strongest. Each may do all that the one before it may. */
export const STAFF_ROLES = ['read', 'operate', 'admin'] as const;
/** `send` is for programs that hand in requests, and may do nothing else. */
export const ROLES = ['send', ...STAFF_ROLES] as const;
export type Role = (typeof ROLES)[number];

export const PRINCIPAL_KINDS = ['key', 'user', 'merchant', 'system'] as const;

/** Whoever makes a call: an API key, a person who has signed in, a merchant in the portal, or the service itself. */
export interface Principal {
  kind: (typeof PRINCIPAL_KINDS)[number];
  name: string;
  role: Role;
  /** Only a merchant has one, and may change nothing of any other tenant. */
  tenant?: string;
}

/** The principal of a change that the service makes by itself. `name` says which part of it does, such as `health`. */
export function systemPrincipal(name: string): Principal {
  return { kind: 'system', name, role: 'admin' };
}

/** Whether `role` may do what needs the role `needed`. */
export function allows(role: Role, needed: Role): boolean {
  if (needed === 'send') return role !== 'read';
  return ROLES.indexOf(role) >= ROLES.indexOf(needed);
}
