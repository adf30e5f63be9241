import { segments } from '../links.js';

/** A tenant or, with `endpoint`, one of its endpoints. */
export interface Addressee {
  tenant: string;
  endpoint?: string;
}

/** The path of a tenant or an endpoint, which is the same in the API and in the console. */
export const pathOf = ({ tenant, endpoint }: Addressee): string =>
  endpoint === undefined ? segments`/tenants/${tenant}` : segments`/tenants/${tenant}/endpoints/${endpoint}`;

export const kindOf = ({ endpoint }: Addressee): string => (endpoint === undefined ? 'tenant' : 'endpoint');
