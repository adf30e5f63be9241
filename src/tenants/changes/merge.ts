import { isCredentialHeader, MASK, unmaskUrl } from '../../domain/secrets/mask.js';
import type { Profile } from '../../domain/tenant/registration.js';
import type { Change } from './schema.js';
import { AUTH_SECRETS } from '../secrets.js';

type Fields = Record<string, unknown>;
type Headers = Record<string, string | null>;

/** Applies a PATCH: a field that is left out is kept, and `null` removes it. The result is not validated yet. */
export function applyPatch(old: Profile, change: Change): Profile {
  const { policy, ratePerSecond, concurrency, allowHosts, allowNetworks, types, url, signing, auth, tls } = change;
  const sameAuth = auth?.type === undefined || auth.type === old.auth?.type;
  const secrets = signing?.secrets && unmaskedSecrets(signing.secrets, old.signing?.secrets ?? []);
  const sameScheme = signing?.scheme === undefined || signing.scheme === old.signing?.scheme;
  const serial = sameScheme ? signing?.serial : (signing.serial ?? null);
  const tokenUrl = unmasked(auth?.tokenUrl, old.auth?.type === 'oauth2' ? old.auth.tokenUrl : undefined);
  return merged(old, {
    policy,
    ratePerSecond,
    concurrency,
    allowHosts,
    allowNetworks,
    types,
    url: unmasked(url, old.url),
    signing: signing && merged(old.signing, { scheme: signing.scheme, secrets, serial }),
    auth: auth && merged(sameAuth ? old.auth : undefined, { ...auth, tokenUrl }),
    tls: tls && orNull(merged(old.tls, tls)),
    headers: change.headers && orNull(mergedHeaders(old.headers ?? {}, change.headers)),
  });
}

/** Applies a PUT: a field that is left out is removed, unless a secret would be lost with it. */
export function applyPut(old: Profile, change: Change): Profile {
  const { url, signing, auth, tls } = old;
  const credentials = Object.entries(old.headers ?? {}).filter(([name]) => isCredentialHeader(name));
  // These fields are overwritten, but a mask in one of them needs the stored value.
  const writtenAuth = Object.keys(change.auth ?? {});
  const kept = {
    url,
    signing,
    auth: auth && change.auth ? pick(auth, 'type', AUTH_SECRETS[auth.type], ...writtenAuth) : auth,
    tls: tls?.key === undefined ? undefined : change.tls ? pick(tls, 'cert', 'key') : tls,
    headers: orNull(Object.fromEntries(credentials)),
  };
  return applyPatch(merged({}, kept), change);
}

/** A mask keeps the old value. If there is no old value the mask stays, and validation refuses it. */
function merged(old: object | undefined, change: Fields): Fields {
  const fields = new Map<string, unknown>(Object.entries(old ?? {}));
  for (const [name, value] of Object.entries(change)) {
    if (value === null) fields.delete(name);
    else if (value !== undefined && !(value === MASK && fields.has(name))) fields.set(name, value);
  }
  return Object.fromEntries(fields);
}

function mergedHeaders(old: Headers, change: Headers): Fields {
  const spellings = new Map(Object.keys(change).map((name) => [name.toLowerCase(), name]));
  const respelled = Object.entries(old).map(([name, value]) => [spellings.get(name.toLowerCase()) ?? name, value]);
  return merged(Object.fromEntries(respelled) as Headers, change);
}

function unmasked(url: string | undefined, stored: string | undefined): string | undefined {
  return url && (unmaskUrl(url, stored) ?? url);
}

function unmaskedSecrets(written: string[], stored: string[]): string[] {
  const left = [...stored];
  return written.map((secret) => (secret === MASK ? (left.shift() ?? MASK) : secret));
}

function pick(fields: object, ...names: string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => names.includes(name)));
}

function orNull(fields: Fields): Fields | null {
  return Object.keys(fields).length > 0 ? fields : null;
}
