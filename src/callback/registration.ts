import type { Addressee } from './ports.js';

export const SIGNING_SCHEMES = ['standard-webhooks', 'stripe', 'github'] as const;
export type SigningScheme = (typeof SIGNING_SCHEMES)[number];

export interface Signing {
  scheme: SigningScheme;
  secrets: string[];
  /** Of the ed25519 keys among `secrets`. */
  publicKeys?: string[];
}

export type Auth =
  | { type: 'basic'; username: string; password: string }
  | { type: 'bearer'; token: string }
  | { type: 'oauth2'; tokenUrl: string; clientId: string; clientSecret: string; scope?: string };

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
}

/** The length keeps one tenant's names apart from another's. */
export function nameOf({ tenant, endpoint }: Addressee): string {
  return endpoint === undefined ? `${tenant.length}:${tenant}` : `${tenant.length}:${tenant}/${endpoint}`;
}
