export const MASK = '***';

/** The scheme is optional because a redirect's target may leave it out. */
const USER_INFO = /^(\s*(?:[a-z][a-z\d+.-]*:)?\/\/)([^/?#]*)@/i;
const UP_TO_PATH = /^[^/]*\/\/[^/?#]*/;

const CREDENTIAL_WORDS = 'auth|cookie|token|secret|passw|credential|session|signature|jwt|key';
const CREDENTIAL_HEADER = new RegExp(CREDENTIAL_WORDS, 'i');
const HARMLESS_NAME = /^(?:x[-_])?idempotency[-_]?key$/i;

const NAME_PART = '[^=?&;#]*';
/**
 * `sig` is Azure's shared access signature. `code` is an Azure function's key if its value is long, and a status if
 * not.
 */
const SHORT_NAMES = String.raw`sig|pass|pwd|code(?==(?:[^&#]{16}|\*\*\*))`;
/** This pattern also finds a parameter of a URL that is itself the value of another parameter. */
const CREDENTIAL_PARAMETER = new RegExp(
  `(?<=[?&;#])((?=${NAME_PART}(?:${CREDENTIAL_WORDS}))${NAME_PART}|${SHORT_NAMES})=([^&#]+)`,
  'gi',
);

/** Marks the value of a parameter that is to be removed. No valid URL holds a line break. */
const DROPPED = '\n';
const DROPPED_PARAMETERS = new RegExp(`([?&;#])${NAME_PART}=${DROPPED}(?:&${NAME_PART}=${DROPPED})*(&?)`, 'g');

/**
 * Masks the password, and the value of each query parameter that is named like a credential. The rest stays as written,
 * so a URL holds a secret exactly if this function changes it.
 */
export function maskUrl(url: string): string {
  return replaceQuerySecrets(maskPassword(url), () => MASK);
}

/** Masks the credentials in any text: those of a URL with or without its scheme, and an `Authorization` header's value. */
export function maskText(text: string): string {
  const masked = text
    .replaceAll(/(?<=\/\/)[^\s/]*(?=@)/g, (userInfo) => shownUser(userInfo) + MASK)
    // A password may hold a slash or a space that its writer did not escape.
    .replaceAll(/(?<=\/\/[^\s/:@]{1,200}:|(?:^|[\s"])[^\s"/:@]{1,200}:(?!\/\/))[^\s"][^"]{0,200}(?=@[\w[])/g, MASK)
    .replaceAll(/(?<=(?:^|["=]|: )(?:Bearer|Basic) )[^\s"]+/gi, MASK);
  return masked.replaceAll(/\?[^\s"]*/g, (query) => replaceQuerySecrets(query, () => MASK));
}

/** Returns the parts of a URL that `maskUrl` hides, as they are written. */
export function secretsInUrl(url: string): string[] {
  const userInfo = USER_INFO.exec(url)?.[2];
  const password = userInfo === undefined ? [] : [userInfo.slice(shownUser(userInfo).length)];
  return [...password, ...querySecrets(url).map(({ value }) => value)];
}

/**
 * Puts the secrets of `stored` in place of the masks in `written`. A mask stands for a stored secret only at the same
 * origin, and for the same user or parameter. Returns undefined if a mask has no such secret.
 */
export function unmaskUrl(written: string, stored = ''): string | undefined {
  if (!secretsInUrl(written).includes(MASK)) return written;
  if (URL.parse(written)?.origin !== URL.parse(stored)?.origin) return undefined;

  const [start = ''] = UP_TO_PATH.exec(written) ?? [];
  const [storedStart = ''] = UP_TO_PATH.exec(stored) ?? [];
  const withPassword = maskPassword(storedStart) === start ? storedStart + written.slice(start.length) : written;
  const unused = querySecrets(stored);
  const whole = replaceQuerySecrets(withPassword, (name, value) => {
    const index = value === MASK ? unused.findIndex((parameter) => parameter.name === name) : -1;
    return index < 0 ? value : (unused.splice(index, 1)[0]?.value ?? value);
  });
  return secretsInUrl(whole).includes(MASK) ? undefined : whole;
}

/**
 * Removes the user, the password and each credential parameter from a URL, except the secrets that `isKept` accepts.
 */
export function withoutSecrets(url: string, isKept: (secret: string) => boolean): string {
  const anonymous = url.replace(USER_INFO, (whole, scheme: string, userInfo: string) =>
    isKept(userInfo.slice(shownUser(userInfo).length)) ? whole : scheme,
  );
  const marked = replaceQuerySecrets(anonymous, (_, value) => (isKept(value) ? value : DROPPED));
  return marked.replace(DROPPED_PARAMETERS, (_, before: string, after: string) => (after ? before : ''));
}

/** Matches `Authorization`, `Cookie` and any header that is named like a key or a token. */
export function isCredentialHeader(name: string): boolean {
  return CREDENTIAL_HEADER.test(name) && !HARMLESS_NAME.test(name);
}

export function maskHeaders(headers: Record<string, string>): Record<string, string> {
  const masked = Object.entries(headers).map(([name, value]) => [name, isCredentialHeader(name) ? MASK : value]);
  return Object.fromEntries(masked) as Record<string, string>;
}

function maskPassword(url: string): string {
  if (!url.includes('@')) return url;
  return url.replace(USER_INFO, (_, scheme: string, userInfo: string) => `${scheme}${shownUser(userInfo)}${MASK}@`);
}

/** Returns the user and its colon. A user with no password is not shown, since that is how a token is given. */
function shownUser(userInfo: string): string {
  return /^[^:]*:(?=.)/.exec(userInfo)?.[0] ?? '';
}

function querySecrets(url: string): { name: string; value: string }[] {
  const found: { name: string; value: string }[] = [];
  replaceQuerySecrets(url, (name, value) => {
    found.push({ name, value });
    return value;
  });
  return found;
}

/** The fragment counts as part of the query, since a redirect may carry a token there. */
function replaceQuerySecrets(url: string, replace: (name: string, value: string) => string): string {
  const queryAt = url.search(/[?#]/);
  if (queryAt < 0) return url;
  const query = url
    .slice(queryAt)
    .replace(CREDENTIAL_PARAMETER, (parameter, name: string, value: string) =>
      HARMLESS_NAME.test(name) ? parameter : `${name}=${replace(name, value)}`,
    );
  return url.slice(0, queryAt) + query;
}
