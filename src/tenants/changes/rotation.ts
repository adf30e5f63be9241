import { generateKeyPair, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { digest } from '../../domain/callback/ids.js';
import {
  MAX_SIGNING_SECRETS,
  type SecretStamp,
  type Signing,
  type SigningScheme,
  signsWithEverySecret,
} from '../../domain/tenant/registration.js';
import { HOUR } from '../../domain/text/duration.js';
import { isSigningSecret, type KnownSecret, type StampedSecret } from '../secret-stamps.js';
import { InvalidSetting } from './invalid-setting.js';

// A rotation has two steps, and the receiver installs the new secret between them. The first adds that secret and never
// removes one. The second removes all others.

/** After this time a repeat no longer shows the secret, or a rotation's id would be a way to read it back for ever. */
const REPEAT_WITHIN_MS = HOUR;

/** A step of a rotation can't be taken as things are. The message says what to do. */
export class RotationConflict extends Error {}

export interface Rotation {
  /** A repeat with the same id adds nothing, and returns the same secret. */
  id?: string;
  /** Left out, one is generated. */
  secret?: string;
  /** For `wechatpay-v3`: the new key's serial. */
  serial?: string;
}

/** Returns the secret that an earlier call for this rotation added, if there was one. */
export function alreadyAdded(secrets: StampedSecret[], rotation: Rotation, now: number): StampedSecret | undefined {
  const signing = secrets.filter(isSigningSecret);
  if (rotation.secret !== undefined) return signing.find(({ value }) => value === rotation.secret);
  const id = rotation.id === undefined ? undefined : digest(rotation.id);
  const added = signing.find((secret) => id !== undefined && secret.rotation === id);
  if (added && now - (added.setAt ?? 0) > REPEAT_WITHIN_MS) {
    throw new RotationConflict('This rotation was made over an hour ago, and its secret is not shown again');
  }
  return added;
}

/**
 * Adds a secret. Where the scheme carries several signatures it signs at once, beside the others. Elsewhere it goes to
 * the end of the list, where it does not sign yet.
 */
export async function startRotation(
  old: Signing | undefined,
  rotation: Rotation,
  setAt: number,
): Promise<{ signing: Signing; added: KnownSecret }> {
  const { scheme, secrets } = old ?? { scheme: 'standard-webhooks', secrets: [] };
  if (secrets.length >= MAX_SIGNING_SECRETS) {
    throw new RotationConflict(`There are ${secrets.length} signing secrets already; finish the rotation first`);
  }
  const value = rotation.secret ?? (await newSecret(scheme, secrets[0]));
  const id = rotation.id === undefined ? undefined : digest(rotation.id);
  return {
    signing: { ...old, scheme, secrets: signsWithEverySecret(scheme) ? [value, ...secrets] : [...secrets, value] },
    added: { field: 'signing.secrets', value, setAt, rotation: id, serial: serialFor(scheme, rotation) },
  };
}

/** Leaves only the secret with this fingerprint, or else the newest, and lets it sign. */
export function finishRotation(old: Signing | undefined, secrets: StampedSecret[], fingerprint?: string): Signing {
  const signing = secrets.filter(isSigningSecret);
  const kept = fingerprint === undefined ? newestOf(signing) : signing.find((each) => each.fingerprint === fingerprint);
  if (!old) throw new RotationConflict('It has no signing secret of its own, so there is no rotation to finish');
  if (!kept) throw new RotationConflict('No signing secret has this fingerprint any more; read the secrets again');
  const serial = kept === signing[0] ? old.serial : kept.serial;
  return { ...old, secrets: [kept.value], serial };
}

/** Among secrets of the same or of unknown age it is the first, since that is where a new one is written. */
export function newestOf<Stamp extends Pick<SecretStamp, 'setAt'>>(stamps: Stamp[]): Stamp | undefined {
  return stamps.toSorted((a, b) => (b.setAt ?? 0) - (a.setAt ?? 0))[0];
}

/** The new secret is of the same kind as the one in use, so that the receiver's code need not change. */
async function newSecret(scheme: SigningScheme, inUse = ''): Promise<string> {
  if (scheme === 'wechatpay-v3') {
    const { privateKey } = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 });
    return privateKey.export({ format: 'pem', type: 'pkcs8' }).toString().trim();
  }
  if (scheme !== 'standard-webhooks') return `whsec_${randomBytes(32).toString('hex')}`;
  return `${inUse.startsWith('whsk_') ? 'whsk' : 'whsec'}_${randomBytes(32).toString('base64')}`;
}

function serialFor(scheme: SigningScheme, { secret, serial }: Rotation): string | undefined {
  if (scheme !== 'wechatpay-v3') {
    if (serial !== undefined) throw new InvalidSetting('serial', 'belongs to wechatpay-v3 alone; leave it out');
    return undefined;
  }
  if (secret !== undefined && serial === undefined) {
    throw new InvalidSetting('serial', "is required; write the new certificate's serial number or the public key's id");
  }
  return serial ?? `PUB_KEY_ID_${randomBytes(16).toString('hex').toUpperCase()}`;
}
