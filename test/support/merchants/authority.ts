import 'reflect-metadata';
import { KeyObject, webcrypto } from 'node:crypto';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY = 86_400_000;

interface CertificateOptions {
  authority?: boolean;
  /** Host names and IP addresses. */
  hosts?: string[];
  /** For how many days from now it is valid. A negative number makes an expired certificate. */
  days?: number;
}

export interface Identity {
  cert: string;
  key: string;
  issue(name: string, options?: CertificateOptions): Promise<Identity>;
}

/** Creates a root certificate authority, which issues certificates and intermediate authorities. */
export function newAuthority(name = 'Root'): Promise<Identity> {
  return identity(name, { authority: true });
}

async function identity(
  name: string,
  { authority = false, hosts = ['127.0.0.1', 'localhost'], days = 2 }: CertificateOptions,
  issuer?: { name: string; key: webcrypto.CryptoKey },
): Promise<Identity> {
  const { publicKey, privateKey } = await webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const names = hosts.map((value) => ({ type: /^[\d.]+$/.test(value) ? ('ip' as const) : ('dns' as const), value }));
  const certificate = await x509.X509CertificateGenerator.create({
    subject: `CN=${name}`,
    issuer: `CN=${issuer?.name ?? name}`,
    notBefore: new Date(Date.now() - 10 * DAY),
    notAfter: new Date(Date.now() + days * DAY),
    publicKey,
    signingKey: issuer?.key ?? privateKey,
    signingAlgorithm: ALGORITHM,
    extensions: [
      new x509.BasicConstraintsExtension(authority, undefined, true),
      ...(authority ? [] : [new x509.SubjectAlternativeNameExtension(names)]),
    ],
  });
  return {
    cert: `${certificate.toString('pem')}\n`,
    key: KeyObject.from(privateKey).export({ format: 'pem', type: 'pkcs8' }).toString(),
    issue: (subject, options = {}) => identity(subject, options, { name, key: privateKey }),
  };
}
