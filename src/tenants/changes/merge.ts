import { isCredentialHeader, MASK, unmaskUrl } from '../../domain/secrets/mask.js';
import type { Profile } from '../../domain/tenant/registration.js';
import type { Change } from './schema.js';
import { AUTH_SECRETS } from '../secrets.js';

type Fields = Record<string, unknown>;
type Headers = Record<string, string | null>;

/** `fingerprints` are those of the old signing secrets, in their order. */
export type Merge = (old: Profile, change: Change, fingerprints?: string[]) => Profile;

/** Applies a PATCH: a field that is left out is kept, and `null` removes it. The result is not validated yet. */
export function applyPatch(old: Profile, change: Change, fingerprints: string[] = []): Profile {
  const { policy, ratePerSecond, concurrency, allowHosts, allowNetworks, types, url, signing, auth, tls } = change;
  const sameAuth = auth?.type === undefined || auth.type === old.auth?.type;
  const secrets = signing?.secrets && unmaskedSecrets(signing.secrets, old.signing?.secrets ?? [], fingerprints);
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
export function applyPut(old: Profile, change: Change, fingerprints?: string[]): Profile {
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
  return applyPatch(merged({}, kept), change, fingerprints);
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

/**
 * A mask stands for the next stored secret that the list does not name in another way. So `[NEW, ***]` keeps the old
 * secret even when it is sent a second time.
 */
function unmaskedSecrets(
  written: (string | { fingerprint: string })[],
  stored: string[],
  fingerprints: string[],
): string[] {
  const named = written.map((secret) =>
    typeof secret === 'string' ? secret : stored[fingerprints.indexOf(secret.fingerprint)],
  );
  const left = stored.filter((secret) => !named.includes(secret));
  const secrets = named.map((secret) => (secret === MASK ? left.shift() : secret) ?? MASK);
  return secrets.filter((secret, index) => secret === MASK || secrets.indexOf(secret) === index);
}

function pick(fields: object, ...names: string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => names.includes(name)));
}

function orNull(fields: Fields): Fields | null {
  return Object.keys(fields).length > 0 ? fields : null;
}
