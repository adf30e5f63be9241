import { createCipheriv, createDecipheriv, createHmac, hash, hkdfSync, randomBytes } from 'node:crypto';
import type { Sealer } from '../domain/secrets/credentials.js';

const FORMAT = 'v1';
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG = { authTagLength: 16 };

interface Key {
  prefix: string;
  key: Buffer;
}

/** Encrypts with the first key and decrypts with any. A sealed text is `v1.KEY_ID.NONCE.CIPHERTEXT.TAG`. */
export class Vault implements Sealer {
  private readonly keys: Key[];
  private readonly first: Key;
  private readonly fingerprintKey: Buffer;

  constructor(keys: readonly Buffer[]) {
    this.keys = keys.map((key) => ({ key, prefix: `${FORMAT}.${hash('sha256', key).slice(0, 8)}.` }));
    const [first] = this.keys;
    if (!first) throw new Error('a vault needs a key');
    this.first = first;
    this.fingerprintKey = Buffer.from(hkdfSync('sha256', first.key, '', 'fingerprint', 32));
  }

  /** A short name for a secret. It is keyed, since a plain hash would let its reader test guesses at a weak password. */
  fingerprint(secret: string): string {
    return createHmac('sha256', this.fingerprintKey).update(secret).digest('hex').slice(0, 8);
  }

  /** The result can be decrypted only for the same `owner`, so it can't be moved to another tenant. */
  seal(text: string, owner: string): string {
    const { first } = this;
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, first.key, nonce, TAG).setAAD(Buffer.from(owner));
    const parts = [nonce, Buffer.concat([cipher.update(text), cipher.final()]), cipher.getAuthTag()];
    return first.prefix + parts.map((part) => part.toString('base64url')).join('.');
  }

  /** Returns undefined if the text's key is not configured, or if the text has been altered. */
  open(sealed: string, owner: string): string | undefined {
    const found = this.keys.find(({ prefix }) => sealed.startsWith(prefix));
    if (!found) return undefined;
    const parts = sealed.slice(found.prefix.length).split('.');
    const [nonce, bytes, tag] = parts.map((part) => Buffer.from(part, 'base64url')) as [Buffer, Buffer, Buffer];
    try {
      const decipher = createDecipheriv(CIPHER, found.key, nonce, TAG).setAAD(Buffer.from(owner)).setAuthTag(tag);
      return Buffer.concat([decipher.update(bytes), decipher.final()]).toString();
    } catch {
      return undefined;
    }
  }

  /** The start of every text that the first key has sealed. */
  get prefix(): string {
    return this.first.prefix;
  }

  get olderPrefixes(): string[] {
    return this.keys.map(({ prefix }) => prefix).filter((prefix) => prefix !== this.prefix);
  }
}
