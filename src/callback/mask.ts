export const MASK = '***';

const USER_INFO = /^(\s*[a-z][a-z\d+.-]*:\/\/)([^/?#]*)@/i;
const UP_TO_PATH = /^[^/]*\/\/[^/?#]*/;
const SECRET_HEADER = /auth|cookie|token|secret|passw|credential|session|signature|jwt|key/i;
const HARMLESS_HEADER = /^(?:x-)?idempotency-key$/i;

/** Hides the password. A user with none is hidden too, since that is how a token is given. The rest stays as written. */
export function maskUrl(url: string): string {
  if (!url.includes('@')) return url;
  return url.replace(USER_INFO, (_, scheme: string, userInfo: string) => {
    const user = /^[^:]*:(?=.)/.exec(userInfo)?.[0] ?? '';
    return `${scheme}${user}${MASK}@`;
  });
}

/** A masked password stands for the stored one, but only at the same origin and for the same user. Else nothing. */
export function unmaskUrl(written: string, stored = ''): string | undefined {
  const start = UP_TO_PATH.exec(written)?.[0] ?? '';
  if (!start.includes(`${MASK}@`)) return written;
  const storedStart = UP_TO_PATH.exec(stored)?.[0] ?? '';
  return maskUrl(storedStart) === start ? storedStart + written.slice(start.length) : undefined;
}

/** `Authorization`, `Cookie` and any header that is named like a key or a token. */
export function isCredentialHeader(name: string): boolean {
  return SECRET_HEADER.test(name) && !HARMLESS_HEADER.test(name);
}

export function maskHeaders(headers: Record<string, string>): Record<string, string> {
  const masked = Object.entries(headers).map(([name, value]) => [name, isCredentialHeader(name) ? MASK : value]);
  return Object.fromEntries(masked) as Record<string, string>;
}
