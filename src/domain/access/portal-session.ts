import type { Registration } from '../tenant/registration.js';
import type { Removal } from '../tenant/removal.js';
import type { Principal } from './principal.js';

/** Lets one of a tenant's people use the portal for a while. */
export interface PortalSession {
  id: string;
  tokenHash: string;
  tenant: string;
  /** The platform's name for the person, for the audit log. */
  user?: string;
  readOnly: boolean;
  /** Of the callbacks that have a URL of their own, the session sees only those at these hosts. */
  hosts: string[];
  locale?: string;
  createdAt: number;
  expiresAt: number;
  /** The time of the tenant's latest removal when the session was made. Another removal ends the session. */
  tenantRemovedAt?: number;
}

/** Who is calling the portal. The tenant comes from here alone, and never from a parameter. */
export interface Merchant {
  principal: Principal;
  session: PortalSession;
  tenant: string;
  /** Undefined if the tenant is not registered. */
  registration?: Registration;
  /** The latest removal of a tenant with this name. What came before it is not this merchant's. */
  removal?: Removal;
}
