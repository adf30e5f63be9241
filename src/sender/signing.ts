import { createHmac, createPrivateKey, createPublicKey, createSecretKey, type KeyObject, sign } from 'node:crypto';
import type { SigningScheme } from '../callback/registration.js';

/** Returns the name and the value of the signature's header. `timestamp` is in epoch seconds. */
export type Signer = (webhookId: string, timestamp: string, body: Buffer) => [name: string, value: string];

const BASE64 = /^(?:[a-z\d+/]{4})*(?:[a-z\d+/]{2}(?:==)?|[a-z\d+/]{3}=?)?$/i;
const SEED_BYTES = 32;
/** The DER that makes a bare ed25519 seed a PKCS #8 key. */
const PKCS8_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

export function signerOf(scheme: SigningScheme, secrets: string[]): Signer {
  const keys = secrets.map((secret) => signingKeyOf(scheme, secret));
  switch (scheme) {
    case 'standard-webhooks':
      return (webhookId, timestamp, body) => {
        const prefix = `${webhookId}.${timestamp}.`;
        const signatures = keys.map((key) =>
          key.type === 'secret'
            ? `v1,${hmac(key, prefix, body, 'base64')}`
            : `v1a,${sign(null, Buffer.concat([Buffer.from(prefix), body]), key).toString('base64')}`,
        );
        return ['webhook-signature', signatures.join(' ')];
      };
    case 'stripe':
      return (_, timestamp, body) => {
        const signatures = keys.map((key) => `v1=${hmac(key, `${timestamp}.`, body, 'hex')}`);
        return ['stripe-signature', `t=${timestamp},${signatures.join(',')}`];
      };
    case 'github':
      return (_, __, body) => ['x-hub-signature-256', `sha256=${hmac(keys[0] as KeyObject, '', body, 'hex')}`];
  }
}

/** Throws a message that says what to write instead, and does not quote the secret. */
export function signingKeyOf(scheme: SigningScheme, secret: string): KeyObject {
  if (scheme !== 'standard-webhooks') return createSecretKey(secret, 'utf8');
  const [, kind, encoded = ''] = /^(whsec|whsk)_(.*)$/.exec(secret) ?? [];
  const bytes = Buffer.from(encoded, 'base64');
  if (!BASE64.test(encoded) || bytes.length === 0) {
    throw new Error('must be whsec_ or whsk_ and then base64; make one with: echo whsec_$(openssl rand -base64 32)');
  }
  return kind === 'whsec' ? createSecretKey(bytes) : ed25519KeyOf(bytes);
}

/** What a receiver verifies an ed25519 signature with. A shared secret has none. */
export function publicKeyOf(key: KeyObject): string | undefined {
  return key.type === 'secret' ? undefined : `whpk_${publicBytesOf(key).toString('base64')}`;
}

/** Libraries write the seed alone, or the seed and then the public key. */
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

function hmac(key: KeyObject, prefix: string, body: Buffer, encoding: 'base64' | 'hex'): string {
  return createHmac('sha256', key).update(prefix).update(body).digest(encoding);
}
