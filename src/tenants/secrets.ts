import { isCredentialHeader, MASK, maskHeaders, maskUrl } from '../callback/mask.js';
import { type Auth, nameOf, type Profile, type Registration } from '../callback/registration.js';
import type { Vault } from './vault.js';

/** The field of each kind of `auth` that is its secret. */
export const AUTH_SECRETS = { basic: 'password', bearer: 'token', oauth2: 'clientSecret' } as const;

/** The password or, with none, the user. */
const URL_SECRET = /^[^/]*\/\/(?:[^/?#:]*:(?=[^/?#]+@))?([^/?#]*)@/;

/** Each secret, by the name of its field. */
export function secretsOf({ signing, url = '', headers = {}, auth, tls }: Profile): Map<string, string> {
  const authSecret = auth && AUTH_SECRETS[auth.type];
  const fields = [
    ...(signing?.secrets ?? []).map((secret, index) => [`signing.secrets.${index}`, secret]),
    ['url', URL_SECRET.exec(url)?.[1]],
    ...Object.entries(headers).map(([name, value]) => [
      `headers.${name}`,
      isCredentialHeader(name) ? value : undefined,
    ]),
    [`auth.${authSecret}`, authSecret && (auth as Record<string, string>)[authSecret]],
    ['tls.key', tls?.key],
  ];
  return new Map(fields.filter((field): field is [string, string] => field[1] !== undefined));
}

/** The profile with a mask in place of each secret. */
export function masked(profile: Profile): Profile {
  const { signing, url, headers, auth, tls } = profile;
  return {
    ...profile,
    ...(signing && { signing: { ...signing, secrets: signing.secrets.map(() => MASK) } }),
    ...(url && { url: maskUrl(url) }),
    ...(headers && { headers: maskHeaders(headers) }),
    ...(auth && { auth: { ...auth, [AUTH_SECRETS[auth.type]]: MASK } as Auth }),
    ...(tls?.key && { tls: { ...tls, key: MASK } }),
  };
}

/** The profile with its secrets. Nothing if none of the vault's keys opens them. */
export function opened(registration: Registration, vault: Vault): Profile | undefined {
  if (registration.sealed === undefined) return registration.shown;
  const text = vault.open(registration.sealed, nameOf(registration));
  return text === undefined ? undefined : (JSON.parse(text) as Profile);
}
