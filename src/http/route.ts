import type { TlsIdentity } from '../domain/tenant/registration.js';
import type { Route } from '../domain/destination/route.js';
import type { Address } from './address.js';
import type { Network } from './connection/ssrf-guard.js';
import type { Signer } from './signing.js';

/** The networks that a connection may reach, and its TLS identity. Connections are shared only between equal keys. */
export interface ConnectionScope {
  key: string;
  allowNetworks: readonly Network[];
  /** A merchant chose the URL, so `CALLBACKD_ALLOW_NETWORKS` does not count for it. */
  isMerchantUrl?: true;
  tls?: TlsIdentity;
  /** Trust the public roots as well as `tls.ca`. */
  trustsPublicRoots?: true;
}

export interface OAuthClient {
  /** A digest of the other fields. Clients with equal keys share a token. */
  key: string;
  tokenUrl: Address;
  scope: ConnectionScope;
  clientId: string;
  clientSecret: string;
  /** The parameters of the token request: those of `scope`, `audience` and `resource` that are set. */
  parameters: Record<string, string>;
}

/** A route, with everything that an attempt needs from its tenant and endpoint. */
export interface HttpRoute extends Route {
  /** Undefined if `url` can't be parsed. */
  address: Address | undefined;
  scope: ConnectionScope;
  allowHosts?: readonly string[];
  sign?: Signer;
  /**
   * Secrets that the receiver knows although they are not sent to it: signing secrets and an OAuth2 client's secret.
   */
  sharedSecrets?: readonly string[];
  /** The endpoint's own headers, including its `Authorization` unless that comes from `oauth`. */
  headers?: Readonly<Record<string, string>>;
  oauth?: OAuthClient;
  /** True if an operator or a merchant chose this origin, which must then not see the request's credentials. */
  moved?: boolean;
  /** Set if a fault on our side means that nothing can be sent. It says what the fault is. */
  fault?: string;
}
