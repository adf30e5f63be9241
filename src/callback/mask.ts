export const MASK = '***';

const USER_INFO = /^(\s*[a-z][a-z\d+.-]*:\/\/)([^/?#]*)@/i;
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

/** Hides the value of `Authorization`, `Cookie` and any header that is named like a key or a token. */
export function maskHeaders(headers: Record<string, string>): Record<string, string> {
  const isSecret = (name: string): boolean => SECRET_HEADER.test(name) && !HARMLESS_HEADER.test(name);
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, isSecret(name) ? MASK : value]));
}
