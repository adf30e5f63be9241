import { createPrivateKey, createPublicKey, createSecretKey, type KeyObject } from 'node:crypto';
import type { SigningScheme } from '../domain/tenant/registration.js';

const BASE64 = /^(?:[a-z\d+/]{4})*(?:[a-z\d+/]{2}(?:==)?|[a-z\d+/]{3}=?)?$/i;
const SEED_BYTES = 32;
/** This DER prefix turns a bare ed25519 seed into a PKCS #8 key. */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

/** Parses a secret. The error for an invalid one says what to write instead, and does not quote the secret. */
export function signingKeyOf(scheme: SigningScheme, secret: string): KeyObject {
  if (scheme === 'wechatpay-v3') return rsaKeyOf(secret);
  if (scheme !== 'standard-webhooks') return createSecretKey(secret, 'utf8');
  const [, kind, encoded = ''] = /^(whsec|whsk)_(.*)$/.exec(secret) ?? [];
  const bytes = Buffer.from(encoded, 'base64');
  if (!BASE64.test(encoded) || bytes.length === 0) {
    throw new Error('must be whsec_ or whsk_ and then base64; make one with: echo whsec_$(openssl rand -base64 32)');
  }
  return kind === 'whsec' ? createSecretKey(bytes) : ed25519KeyOf(bytes);
}

/** Returns the public key that a receiver verifies signatures with, or undefined for a shared secret. */
export function publicKeyOf(key: KeyObject): string | undefined {
  if (key.asymmetricKeyType === 'rsa') return createPublicKey(key).export({ format: 'pem', type: 'spki' }).toString();
  return key.type === 'secret' ? undefined : `whpk_${publicBytesOf(key).toString('base64')}`;
}

function rsaKeyOf(pem: string): KeyObject {
  const key = privateKeyOf(pem);
  const bits = key.asymmetricKeyDetails?.modulusLength ?? 0;
  // Signing with a longer key would hold up every other callback.
  if (key.asymmetricKeyType === 'rsa' && bits >= 2048 && bits <= 4096) return key;
  throw new Error('is not an RSA key of 2,048 to 4,096 bits; make one with: openssl genrsa 2048');
}

/** Parses a private key. The error for an invalid one says what to write instead, and does not quote the key. */
export function privateKeyOf(pem: string): KeyObject {
  if (pem.includes('ENCRYPTED')) throw new Error('has a passphrase; take it off with: openssl pkey -in key.pem');
  try {
    return createPrivateKey(pem);
  } catch {
    throw new Error('is not a private key in PEM; write its lines, from -----BEGIN on');
  }
}

/** Libraries write either the seed alone, or the seed followed by the public key. */
function ed25519KeyOf(bytes: Buffer): KeyObject {
  if (bytes.length !== SEED_BYTES && bytes.length !== 2 * SEED_BYTES) {
    throw new Error(`has ${bytes.length} bytes after whsk_; an ed25519 key has 32, or 64 with its public key`);
  }
  const der = Buffer.concat([PKCS8_PREFIX, bytes.subarray(0, SEED_BYTES)]);
  const key = createPrivateKey({ key: der, format: 'der', type: 'pkcs8' });
  if (bytes.length > SEED_BYTES && !publicBytesOf(key).equals(bytes.subarray(SEED_BYTES))) {
    throw new Error('is not an ed25519 key: its last 32 bytes are not the public key of its first 32');
  }
  return key;
}

function publicBytesOf(key: KeyObject): Buffer {
  return createPublicKey(key).export({ format: 'der', type: 'spki' }).subarray(-SEED_BYTES);
}
