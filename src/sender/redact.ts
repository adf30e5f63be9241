import { isCredentialHeader, MASK } from '../callback/mask.js';

/** Masking anything shorter would garble replies that hold it by chance. */
const SHORTEST_SECRET = 6;
const COOKIE_VALUES = /(?<==)[^;]+/g;

/** Error pages often repeat the request's headers, and a reply is stored and shown. `sent` has names and values in turn. */
export function withoutCredentials(text: string, sent: string[]): string {
  if (text.length < SHORTEST_SECRET) return text;
  let shown = text;
  for (let index = 0; index < sent.length; index += 2) {
    if (!isCredentialHeader(sent[index] as string)) continue;
    for (const secret of secretsIn(sent[index + 1] as string)) {
      if (secret.length < SHORTEST_SECRET || secret.length > shown.length) continue;
      for (const spelling of spellingsOf(secret)) shown = shown.replaceAll(spelling, MASK);
    }
  }
  return shown;
}

function secretsIn(value: string): string[] {
  const [, scheme, token = value] = /^(basic|bearer) +(.+)/i.exec(value) ?? [];
  if (scheme === undefined) return [value, ...(value.match(COOKIE_VALUES) ?? [])];
  if (scheme.toLowerCase() === 'bearer') return [token];
  const [user = '', ...password] = Buffer.from(token, 'base64').toString().split(':');
  return [token, password.join(':') || user];
}

/** As it is, in a URL, and in JSON, where PHP escapes slashes too. */
function spellingsOf(secret: string): Set<string> {
  const json = JSON.stringify(secret).slice(1, -1);
  return new Set([secret, encodeURIComponent(secret), json, json.replaceAll('/', '\\/')]);
}
