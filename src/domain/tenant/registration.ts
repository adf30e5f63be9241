import { digest } from '../callback/ids.js';
import type { Addressee } from '../ports.js';
import type { Removal } from './removal.js';

export const SIGNING_SCHEMES = ['standard-webhooks', 'stripe', 'github', 'wechatpay-v3'] as const;
export type SigningScheme = (typeof SIGNING_SCHEMES)[number];

export interface Signing {
  scheme: SigningScheme;
  secrets: string[];
  /** For `wechatpay-v3`: names the certificate or public key of the first secret. */
  serial?: string;
  /** Of the private keys among `secrets`. */
  publicKeys?: string[];
}

/** The optional parameters of an OAuth2 token request. */
export const TOKEN_PARAMETERS = ['scope', 'audience', 'resource'] as const;
type TokenParameters = Partial<Record<(typeof TOKEN_PARAMETERS)[number], string>>;

export type Auth =
  | { type: 'basic'; username: string; password: string }
  | { type: 'bearer'; token: string }
  | ({ type: 'oauth2'; tokenUrl: string; clientId: string; clientSecret: string } & TokenParameters);

/** PEM. `ca` takes the place of the public roots. */
export interface TlsIdentity {
  ca?: string;
  cert?: string;
  key?: string;
}

/** What a tenant or an endpoint is set to. */
export interface Profile {
  policy?: string;
  signing?: Signing;
  ratePerSecond?: number;
  concurrency?: number;

  // A tenant's.
  allowHosts?: string[];
  allowNetworks?: string[];

  // An endpoint's.
  url?: string;
  types?: string[];
  headers?: Record<string, string>;
  auth?: Auth;
  tls?: TlsIdentity;
}

/** A tenant or, with `endpoint`, one of its endpoints, as it is stored. */
export interface Registration extends Addressee {
  /** Raised by every change. */
  revision: number;
  /** With a mask in place of each secret. */
  shown: Profile;
  /** The whole profile, encrypted. Absent if it holds no secret. */
  sealed?: string;
  paused: boolean;
  createdAt: number;
  updatedAt: number;
  /** It stays in the store, emptied, so that every instance hears of its removal. */
  removed?: true;
  /** Only a tenant has one. */
  removal?: Removal;
}

/** The length keeps one tenant's names apart from another's. */
export function nameOf({ tenant, endpoint }: Addressee): string {
  return endpoint === undefined ? `${tenant.length}:${tenant}` : `${tenant.length}:${tenant}/${endpoint}`;
}

/**
 * The id that `v2a` signatures are bound to, for the tenant or endpoint that has the `signing`. Merchants are configured
 * with it, so it must never change. It is a digest because the id may hold no dot, and a name may.
 */
export function endpointIdOf(signer: Addressee): string {
  return `ep_${digest(nameOf(signer))}`;
}
