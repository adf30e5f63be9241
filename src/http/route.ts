import type { TlsIdentity } from '../domain/tenant/registration.js';
import type { Route } from '../domain/destination/route.js';
import type { Address } from './address.js';
import type { Network } from './connection/ssrf-guard.js';
import type { Signer } from './signing.js';

/** What a connection may reach, and who it says it is. Only equal keys share connections. */
export interface ConnectionScope {
  key: string;
  allowNetworks: readonly Network[];
  tls?: TlsIdentity;
  /** The public roots are trusted besides `tls.ca`. */
  publicToo?: true;
}

export interface OAuthClient {
  /** Changes with any of the other fields. Equal keys share a token. */
  key: string;
  tokenUrl: Address;
  scope: ConnectionScope;
  clientId: string;
  clientSecret: string;
  /** What the token is asked for: `scope`, `audience` and `resource`, as far as they are set. */
  parameters: Record<string, string>;
}

/** A route, with all that an attempt needs of its tenant and endpoint. */
export interface HttpRoute extends Route {
  /** Absent if `url` can't be read. */
  address: Address | undefined;
  scope: ConnectionScope;
  allowHosts?: readonly string[];
  sign?: Signer;
  /** Secrets that the receiver knows though they are not sent to it: signing secrets and an OAuth2 client's. */
  sharedSecrets?: readonly string[];
  /** The endpoint's own, with its `Authorization` unless that comes from `oauth`. */
  headers?: Readonly<Record<string, string>>;
  oauth?: OAuthClient;
  /** An operator sent the callback to another origin, which must not see the request's credentials. */
  moved?: boolean;
  /** Why nothing can be sent, where the fault is ours. */
  fault?: string;
}
