import { hash, randomBytes } from 'node:crypto';
import type { Role } from './principal.js';

/** The prefix lets a scanner find a key that has leaked, and lets the service refuse other text without a look-up. */
const FORM = /^cbk_[\w-]{43}$/;
/** The keys of the environment are named after their variables, so no stored key's name may start like one. */
export const ENVIRONMENT_KEY_PREFIX = 'CALLBACKD_';
/** Each instance reads all of them every second. */
export const MAX_STORED_KEYS = 1000;

export interface StoredKey {
  id: string;
  name: string;
  role: Role;
  /** A key has 256 random bits, so a slow hash would add nothing. */
  hash: string;
  createdAt: number;
  createdBy: string;
  expiresAt?: number;
  lastUsedAt?: number;
  idempotencyKey?: string;
}

export function newKey(): string {
  return `cbk_${randomBytes(32).toString('base64url')}`;
}

export function hasStoredKeyForm(text: string): boolean {
  return FORM.test(text);
}

export function hashOfKey(key: string): string {
  return hash('sha256', key);
}
