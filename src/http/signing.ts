import { createHash, createHmac, type KeyObject, randomBytes, sign } from 'node:crypto';
import type { Signing } from '../domain/tenant/registration.js';
import { signingKeyOf } from './signing-keys.js';

/** Returns the signature's headers as a flat list of names and values. `timestamp` is in epoch seconds. */
export type Signer = (webhookId: string, timestamp: string, body: Buffer) => string[];

/** `endpointId` is the id with which the receiver verifies a `v2a` signature. */
export function signerOf({ scheme, secrets, serial = '' }: Signing, endpointId: string): Signer {
  const keys = secrets.map((secret) => signingKeyOf(scheme, secret));
  switch (scheme) {
    case 'standard-webhooks':
      return (webhookId, timestamp, body) => {
        const prefix = `${webhookId}.${timestamp}.`;
        const signatures = keys.map((key) =>
          key.type === 'secret'
            ? `v1,${hmac(key, prefix, body, 'base64')}`
            : ed25519Signatures(key, endpointId, Buffer.concat([Buffer.from(prefix), body])),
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
    case 'wechatpay-v3':
      return (_, timestamp, body) => weChatPayHeaders(keys[0] as KeyObject, serial, timestamp, body);
  }
}

/**
 * Both are sent: the official libraries verify only `v2a`, and receivers written from the specification verify `v1a`.
 */
function ed25519Signatures(key: KeyObject, endpointId: string, content: Buffer): string {
  const bound = createHash('sha256').update(`${endpointId}.`).update(content).digest();
  return `v1a,${sign(null, content, key).toString('base64')} v2a,${sign(null, bound, key).toString('base64')}`;
}

function weChatPayHeaders(key: KeyObject, serial: string, timestamp: string, body: Buffer): string[] {
  const nonce = randomBytes(16).toString('hex');
  const content = Buffer.concat([Buffer.from(`${timestamp}\n${nonce}\n`), body, Buffer.from('\n')]);
  return Object.entries({
    'Wechatpay-Timestamp': timestamp,
    'Wechatpay-Nonce': nonce,
    'Wechatpay-Serial': serial,
    'Wechatpay-Signature': sign('sha256', content, key).toString('base64'),
    'Wechatpay-Signature-Type': 'WECHATPAY2-SHA256-RSA2048',
  }).flat();
}

function hmac(key: KeyObject, prefix: string, body: Buffer, encoding: 'base64' | 'hex'): string {
  return createHmac('sha256', key).update(prefix).update(body).digest(encoding);
}
