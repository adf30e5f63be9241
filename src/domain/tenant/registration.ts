import { digest } from '../callback/ids.js';
import type { PauseState } from '../destination/disablement.js';
import type { Addressee } from '../ports.js';
import type { Removal } from './removal.js';

export const SIGNING_SCHEMES = ['standard-webhooks', 'stripe', 'github', 'wechatpay-v3'] as const;
export type SigningScheme = (typeof SIGNING_SCHEMES)[number];

export const MAX_SIGNING_SECRETS = 8;

/** The other schemes have room for one signature, which the first secret makes. */
export function signsWithEverySecret(scheme: SigningScheme): boolean {
  return scheme === 'standard-webhooks' || scheme === 'stripe';
}

export interface Signing {
  scheme: SigningScheme;
  secrets: string[];
  /** For `wechatpay-v3`: the serial of the certificate or public key that belongs to the first secret. */
  serial?: string;
  /** The public keys of the private keys among `secrets`. */
  publicKeys?: string[];
  /** Set if an endpoint's signing began as a copy of its tenant's. Its receiver verifies `v2a` with the tenant's id. */
  usesTenantId?: true;
}

/** The optional parameters of an OAuth2 token request. */
export const TOKEN_PARAMETERS = ['scope', 'audience', 'resource'] as const;
type TokenParameters = Partial<Record<(typeof TOKEN_PARAMETERS)[number], string>>;

export type Auth =
  | { type: 'basic'; username: string; password: string }
  | { type: 'bearer'; token: string }
  | ({ type: 'oauth2'; tokenUrl: string; clientId: string; clientSecret: string } & TokenParameters);

/** Certificates and a key, in PEM. `ca` takes the place of the public roots. */
export interface TlsIdentity {
  ca?: string;
  cert?: string;
  key?: string;
}

/** The settings of a tenant or an endpoint. */
export interface Profile {
  policy?: string;
  signing?: Signing;
  ratePerSecond?: number;
  concurrency?: number;

  // Only a tenant has these.
  allowHosts?: string[];
  allowNetworks?: string[];

  // Only an endpoint has these.
  url?: string;
  types?: string[];
  headers?: Record<string, string>;
  auth?: Auth;
  tls?: TlsIdentity;
}

/** Who makes a change: the platform's staff and programs, or the merchant in the portal. */
export type Author = 'staff' | 'merchant';

/** Which of an endpoint's settings its merchant has set. All others were set by staff. */
export interface MerchantSettings {
  /** These two may not use `CALLBACKD_ALLOW_NETWORKS`, which is for the platform's own services. */
  url?: true;
  tokenUrl?: true;
  /** The merchant chose the URL's origin, and not only its path. The credentials in requests are not sent there. */
  origin?: true;
  /** Only these credentials follow when the merchant moves the endpoint. Header names are in lower case. */
  auth?: true;
  headers?: string[];
}

/** What anyone who may read is told about a secret. */
export interface SecretStamp {
  /** Such as `auth.token` or `signing.secrets.0`. A URL has a stamp for each of its secrets, in their order. */
  field: string;
  fingerprint: string;
  /** Unknown for a secret that was saved in format 1. */
  setAt?: number;
  /** For a secret that a rotation added: a digest of that rotation's id, and the serial of a `wechatpay-v3` key. */
  rotation?: string;
  serial?: string;
}

/** A tenant or, with `endpoint`, one of its endpoints, as it is stored. */
export interface Registration extends Addressee, PauseState {
  /** A counter that is raised by every change. */
  revision: number;
  /** The profile, with a mask in place of each secret. */
  shown: Profile;
  /** The whole profile, encrypted. It is absent if the profile holds no secret. */
  sealed?: string;
  /** Absent in format 1, where only staff could pause, and if the pause is nothing but a disablement. */
  pausedBy?: Author;
  setByMerchant?: MerchantSettings;
  /** One for each secret. Format 1 has none. */
  stamps?: SecretStamp[];
  createdAt: number;
  updatedAt: number;
  /** A tombstone: the emptied document stays in the store, so that every instance hears of the removal. */
  removed?: true;
  /** The latest removal. Only a tenant has one. */
  removal?: Removal;
}

/**
 * Returns the unique name of a tenant or an endpoint. The length in front keeps one tenant's names apart from
 * another's.
 */
export function nameOf({ tenant, endpoint }: Addressee): string {
  return endpoint === undefined ? `${tenant.length}:${tenant}` : `${tenant.length}:${tenant}/${endpoint}`;
}

/** False for a destination that is a URL's origin, even if an endpoint's callback has been sent there once. */
export function isEndpointItself(identity: Addressee & { destination: string }): boolean {
  return identity.endpoint !== undefined && identity.destination === nameOf(identity);
}

/**
 * Returns the id that `v2a` signatures are bound to, for the tenant or endpoint that has the `signing`. Merchants are
 * configured with it, so it must never change. It is a digest because the id may not contain a dot, and a name may.
 */
export function endpointIdOf(signer: Addressee, signing?: Signing): string {
  return `ep_${digest(nameOf(signing?.usesTenantId ? { tenant: signer.tenant } : signer))}`;
}
