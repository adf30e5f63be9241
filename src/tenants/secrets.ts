import { isCredentialHeader, MASK, maskHeaders, maskUrl, secretsInUrl } from '../domain/secrets/mask.js';
import { type Auth, nameOf, type Profile, type Registration } from '../domain/tenant/registration.js';
import type { Vault } from './vault.js';

/** For each type of `auth`, the field that holds its secret. */
export const AUTH_SECRETS = { basic: 'password', bearer: 'token', oauth2: 'clientSecret' } as const;

/** Returns each secret with the name of its field. A URL may hold several. */
export function secretsOf({ signing, url = '', headers = {}, auth, tls }: Profile): [field: string, secret: string][] {
  const authSecret = auth && AUTH_SECRETS[auth.type];
  const tokenUrl = (auth?.type === 'oauth2' && auth.tokenUrl) || '';
  const fields = [
    ...(signing?.secrets ?? []).map((secret, index) => [`signing.secrets.${index}`, secret]),
    ...secretsInUrl(url).map((secret) => ['url', secret]),
    ...Object.entries(headers).map(([name, value]) => [
      `headers.${name}`,
      isCredentialHeader(name) ? value : undefined,
    ]),
    [`auth.${authSecret}`, authSecret && (auth as Record<string, string>)[authSecret]],
    ['auth.username', auth?.type === 'basic' && isUsernameSecret(auth) ? auth.username : undefined],
    ...secretsInUrl(tokenUrl).map((secret) => ['auth.tokenUrl', secret]),
    ['tls.key', tls?.key],
  ];
  return fields.filter((field): field is [string, string] => field[1] !== undefined);
}

/** Returns the fields that hold a mask where a secret belongs. */
export function maskedFields(profile: Profile): string[] {
  return secretsOf(profile).flatMap(([field, secret]) => (secret === MASK ? [field] : []));
}

/** Returns the profile with a mask in place of each secret. */
export function maskProfile(profile: Profile): Profile {
  const { signing, url, headers, auth, tls } = profile;
  return {
    ...profile,
    ...(signing && { signing: { ...signing, secrets: signing.secrets.map(() => MASK) } }),
    ...(url && { url: maskUrl(url) }),
    ...(headers && { headers: maskHeaders(headers) }),
    ...(auth && { auth: maskedAuth(auth) }),
    ...(tls?.key && { tls: { ...tls, key: MASK } }),
  };
}

/** Returns the profile with its secrets decrypted, or undefined if none of the vault's keys decrypts them. */
export function openProfile(registration: Registration, vault: Vault): Profile | undefined {
  if (registration.sealed === undefined) return registration.shown;
  const text = vault.open(registration.sealed, nameOf(registration));
  return text === undefined ? undefined : (JSON.parse(text) as Profile);
}

function maskedAuth(auth: Auth): Auth {
  switch (auth.type) {
    case 'basic':
      return { ...auth, username: isUsernameSecret(auth) ? MASK : auth.username, password: MASK };
    case 'bearer':
      return { ...auth, token: MASK };
    case 'oauth2':
      return { ...auth, tokenUrl: maskUrl(auth.tokenUrl), clientSecret: MASK };
  }
}

/** Many APIs take their key as a user name with an empty password. */
function isUsernameSecret({ username, password }: { username: string; password: string }): boolean {
  return password === '' || username === MASK;
}
