import { MASK } from '../../domain/secrets/mask.js';
import type { Profile, Signing } from '../../domain/tenant/registration.js';
import { addressOf } from '../../http/address.js';
import { mayCall } from '../../http/connection/ssrf-guard.js';
import { signingKeyOf } from '../../http/signing-keys.js';
import { secretsOf } from '../secrets.js';
import { kindOf } from '../secret-stamps.js';
import { InvalidSetting } from './invalid-setting.js';

// These rules refuse only what a change brings in. A setting that is stored already goes on working as it did, and does
// not stand in the way of a change to another.

/** Anyone who sees one signed callback can try every shorter secret against it. */
const MIN_SECRET_BYTES = 8;
const MASKED_PARAMETER = /=\*{3}(?=[&#]|$)/g;

export const NOTHING_STORED = 'stands for a stored secret, but there is none to be used here; write the secret';
const EDITED_MASK = 'looks like an edited ***; write the whole new secret, or *** alone to keep the stored one';

/** Refuses a mask that was typed into, and one that has ended up where no secret is stored, such as a renamed header. */
export function checkMasks(old: Profile, next: Profile): void {
  const stored = new Set([...secretsOf(old), ...plainTextsOf(old)].map(([field, text]) => `${kindOf(field)} ${text}`));
  const secrets = secretsOf(next);
  for (const [field, text] of [...secrets, ...plainTextsOf(next)]) {
    if (stored.has(`${kindOf(field)} ${text}`)) continue;
    if (text === MASK) throw new InvalidSetting(field, NOTHING_STORED);
    const isWornDown = /^\*+$/.test(text) && secrets.some(([secret]) => secret === field);
    if (isWornDown || text.startsWith(MASK) || text.endsWith(MASK)) throw new InvalidSetting(field, EDITED_MASK);
  }
  const before = new Map(urlsOf(old));
  for (const [field, url] of urlsOf(next)) {
    if (url !== before.get(field) && MASKED_PARAMETER.test(url)) throw new InvalidSetting(field, NOTHING_STORED);
  }
}

export function checkSecretLengths(stored: string[], next: Signing | undefined): void {
  next?.secrets.forEach((secret, index) => {
    const bytes = stored.includes(secret) ? undefined : signingKeyOf(next.scheme, secret).symmetricKeySize;
    if (bytes === undefined || bytes >= MIN_SECRET_BYTES) return;
    throw new InvalidSetting(
      `signing.secrets.${index}`,
      `is so short that it can be guessed; write one of at least ${MIN_SECRET_BYTES} bytes, and better 32 random ones`,
    );
  });
}

/** Refuses to move an endpoint to a host that its tenant may not call. Its waiting callbacks would fail for good. */
export function checkHosts(old: Profile, next: Profile, allowHosts: string[] | undefined): void {
  const before = new Map(hostsOf(old));
  const [field, host] = hostsOf(next).find(([name, to]) => to !== before.get(name) && !mayCall(to, allowHosts)) ?? [];
  if (field === undefined) return;
  throw new InvalidSetting(
    field,
    `is at ${host}, which is not one of the tenant's allowed hosts; allow it there first`,
  );
}

/** Refuses a change of a tenant's allowed hosts that would cut off one of its endpoints. */
export function checkAllowHosts(old: Profile, next: Profile, endpoint: string, profile: Profile): void {
  const [, host] =
    hostsOf(profile).find(([, at]) => mayCall(at, old.allowHosts) && !mayCall(at, next.allowHosts)) ?? [];
  if (host === undefined) return;
  throw new InvalidSetting(
    'allowHosts',
    `leaves out ${host}, which the endpoint ${JSON.stringify(endpoint)} calls; keep it, or first move or remove that endpoint`,
  );
}

function plainTextsOf({ headers = {}, auth }: Profile): [field: string, text: string][] {
  const { tokenUrl: _, ...texts } = { tokenUrl: '', ...auth };
  return [
    ...Object.entries(headers).map(([name, value]): [string, string] => [`headers.${name}`, value]),
    ...Object.entries<string>(texts).map(([name, value]): [string, string] => [`auth.${name}`, value]),
  ];
}

function urlsOf({ url, auth }: Profile): [field: string, url: string][] {
  const urls = { url, 'auth.tokenUrl': auth?.type === 'oauth2' ? auth.tokenUrl : undefined };
  return Object.entries(urls).filter((entry): entry is [string, string] => entry[1] !== undefined);
}

function hostsOf(profile: Profile): [field: string, host: string][] {
  return urlsOf(profile).map(([field, url]) => [field, addressOf(url)?.origin.hostname ?? '']);
}
