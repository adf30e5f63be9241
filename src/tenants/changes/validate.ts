import { MAX_HEADER_BYTES } from '../../domain/callback/limits.js';
import type { Policies } from '../../domain/policy/policy.js';
import {
  type Auth,
  type Profile,
  type Signing,
  SIGNING_SCHEMES,
  TOKEN_PARAMETERS,
} from '../../domain/tenant/registration.js';
import { closestName } from '../../domain/text/spelling.js';
import { addressOf } from '../../http/address.js';
import { publicKeyOf, signingKeyOf } from '../../http/signing-keys.js';
import { checkTls } from './certificates.js';
import { InvalidSetting } from './invalid-setting.js';
import { NOTHING_STORED } from './new-values.js';
import { maskedFields } from '../secrets.js';

const AUTH_FIELDS = {
  basic: ['username', 'password'],
  bearer: ['token'],
  oauth2: ['tokenUrl', 'clientId', 'clientSecret', ...TOKEN_PARAMETERS],
};
const OPTIONAL: ReadonlySet<string> = new Set(TOKEN_PARAMETERS);

/**
 * Validates a profile as a whole, after a change has been merged into it, and returns it with its public keys added.
 */
export function validateProfile(profile: Profile, policies: Policies): Profile {
  const { policy, signing, auth, tls, headers } = profile;
  const [field] = maskedFields(profile);
  if (field !== undefined) throw new InvalidSetting(field, NOTHING_STORED);
  if (policy !== undefined && !policies.has(policy)) {
    const names = [...policies.keys()];
    const advice = closestName(policy, names) ?? `one of ${names.join(', ')}`;
    throw new InvalidSetting('policy', `does not exist; write ${advice}, or define it in callbackd.yaml`);
  }
  if (Object.entries(headers ?? {}).join().length > MAX_HEADER_BYTES) {
    throw new InvalidSetting('headers', `is over the limit of ${MAX_HEADER_BYTES / 1024} KiB`);
  }
  if (auth) checkAuth(auth, profile);
  if (tls) checkTls(tls);
  return signing ? { ...profile, signing: validateSigning(signing) } : profile;
}

function checkAuth(auth: Partial<Auth>, { url = '', headers = {} }: Profile): void {
  const { type, ...given } = auth;
  if (!type) throw new InvalidSetting('auth.type', 'is required; write basic, bearer or oauth2');
  const fields = AUTH_FIELDS[type];
  const stray = Object.keys(given).find((name) => !fields.includes(name));
  if (stray) throw new InvalidSetting(`auth.${stray}`, `does not belong to ${type}, which has ${fields.join(', ')}`);
  const missing = fields.find((name) => !OPTIONAL.has(name) && !(name in given));
  if (missing) throw new InvalidSetting(`auth.${missing}`, `is required for ${type}`);

  const header = Object.keys(headers).find((name) => name.toLowerCase() === 'authorization');
  if (header) throw new InvalidSetting(`headers.${header}`, 'is set by auth too; write null for one of the two');
  if (addressOf(url)?.origin.basic) {
    throw new InvalidSetting('url', 'holds a user, and auth is set too; leave the user out, or write "auth": null');
  }
}

function validateSigning({ scheme, secrets, serial, usesTenantId }: Partial<Signing>): Signing {
  if (!scheme) throw new InvalidSetting('signing.scheme', `is required; write one of ${SIGNING_SCHEMES.join(', ')}`);
  if (!secrets) throw new InvalidSetting('signing.secrets', 'is required; write a list with one secret or more');
  const publicKeys = secrets.flatMap((secret, index) => {
    try {
      return publicKeyOf(signingKeyOf(scheme, secret)) ?? [];
    } catch (error) {
      throw new InvalidSetting(`signing.secrets.${index}`, (error as Error).message);
    }
  });
  if (scheme === 'wechatpay-v3' && serial === undefined) {
    throw new InvalidSetting(
      'signing.serial',
      "is required; write the certificate's serial number or the public key's id",
    );
  }
  if (scheme !== 'wechatpay-v3' && serial !== undefined) {
    throw new InvalidSetting('signing.serial', 'belongs to wechatpay-v3 alone; leave it out');
  }
  return {
    scheme,
    secrets,
    ...(serial && { serial }),
    ...(publicKeys.length > 0 && { publicKeys }),
    ...(usesTenantId && { usesTenantId }),
  };
}
