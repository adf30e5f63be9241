import { type KeyObject, X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import type { TlsIdentity } from '../../domain/tenant/registration.js';
import { codeOf } from '../../http/failure.js';
import { privateKeyOf } from '../../http/signing-keys.js';
import { InvalidSetting } from './invalid-setting.js';

/** Refuses TLS settings with which every handshake would fail. */
export function checkTls({ ca, cert, key }: TlsIdentity): void {
  if (ca !== undefined) certificatesIn(ca, 'tls.ca');
  const [own] = cert === undefined ? [] : certificatesIn(cert, 'tls.cert');
  const privateKey = key === undefined ? undefined : privateKeyIn(key);
  if (!own && !privateKey) return;
  if (!privateKey) throw new InvalidSetting('tls.key', 'is required with tls.cert');
  if (!own) throw new InvalidSetting('tls.cert', 'is required with tls.key; to remove both, write null for each');
  if (!own.checkPrivateKey(privateKey)) {
    throw new InvalidSetting('tls.key', 'is not the key of the first certificate in tls.cert');
  }
  try {
    createSecureContext({ cert, key });
  } catch (error) {
    throw new InvalidSetting('tls.cert', `is one that OpenSSL refuses to use (${codeOf(error)})`);
  }
}

/** An expired certificate that is stored already is left alone, so that it does not block a change to another setting. */
export function checkNotExpired(old: TlsIdentity | undefined, next: TlsIdentity | undefined): void {
  if (next?.cert === undefined || next.cert === old?.cert) return;
  const expiry = new Date(certificatesIn(next.cert, 'tls.cert')[0]!.validTo);
  if (expiry.getTime() < Date.now()) {
    throw new InvalidSetting(
      'tls.cert',
      `expired on ${expiry.toISOString().slice(0, 10)}; write the one that replaces it`,
    );
  }
}

function certificatesIn(pem: string, field: string): X509Certificate[] {
  // Certificates are shown to every API key that may read, so a private key must not be among them.
  if (pem.includes('PRIVATE KEY')) throw new InvalidSetting(field, 'holds a private key; give that as tls.key alone');
  const blocks = pem.split(/(?=-----BEGIN )/).filter((block) => block.startsWith('-----BEGIN '));
  try {
    if (blocks.length > 0) return blocks.map((block) => new X509Certificate(block));
  } catch {
    // The error below covers this case too.
  }
  throw new InvalidSetting(field, 'is not a certificate in PEM; write its lines, from -----BEGIN CERTIFICATE----- on');
}

function privateKeyIn(pem: string): KeyObject {
  try {
    return privateKeyOf(pem);
  } catch (error) {
    throw new InvalidSetting('tls.key', (error as Error).message);
  }
}
