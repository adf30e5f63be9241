import { decodeHTMLStrict } from 'entities/decode';
import { isCredentialHeader, MASK, secretsInUrl } from '../../domain/secrets/mask.js';
import type { Call } from '../exchange.js';

/** Masking a shorter secret would garble replies that contain it by chance. */
const SHORTEST_SECRET = 6;
/** A secret may be escaped more than once, as in JSON that quotes HTML that quotes a URL. */
const MAX_LAYERS = 3;
/** How long one character of a secret can become when it is escaped, as in `\u0026#x002B;`. */
const LONGEST_ESCAPE = 16;

const ESCAPE = new RegExp(
  [
    String.raw`\\(?:u[\da-f]{4}|x[\da-f]{2}|[^\w\s])`,
    String.raw`&#?\w{1,32};`,
    String.raw`%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}`,
  ].join('|'),
  'gi',
);
const SIGNATURE_HEADER = /signature/i;
const COOKIE_VALUE = /="?([^;"]+)/g;
const AUTH_PARAMETER = /=\s*(?:"([^"]*)"|([^\s,;]+))/g;

/**
 * A text with some escapes decoded. `positions` says where each character was in the original, and is absent for the
 * original.
 */
interface Decoding {
  text: string;
  positions?: number[];
}

/** Returns the credentials that a request carried, and each part of one that a receiver might quote alone. */
export function secretsSent({ origin, target, headers }: Call): string[] {
  const secrets = secretsInUrl(origin.href + target);
  for (let index = 0; index < headers.length; index += 2) {
    const name = headers[index] as string;
    if (isCredentialHeader(name)) secrets.push(...secretsInHeader(name, headers[index + 1] as string));
  }
  return secrets;
}

function secretsInHeader(name: string, value: string): string[] {
  // A signature is masked only as a whole, because its parts, such as the timestamp, are no secret.
  if (SIGNATURE_HEADER.test(name)) return [value];
  const [, scheme, token] = /^([\w.-]+) +(.+)/.exec(value) ?? [];
  if (token === undefined) return [value, ...captures(value, COOKIE_VALUE)];
  // In other headers the first word need not be a scheme, and may be part of the secret.
  const secrets = /authorization/i.test(name) ? [token] : [value, token];
  if (scheme?.toLowerCase() !== 'basic') return [...secrets, ...captures(token, AUTH_PARAMETER)];
  const [user = '', ...password] = Buffer.from(token, 'base64').toString().split(':');
  return [...secrets, password.join(':') || user];
}

function captures(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), (match) => match[1] ?? match[2] ?? '');
}

/**
 * Returns the first `length` characters of a reply's text with each secret masked, whether it is written as it was sent
 * or with the escapes of JSON, HTML, XML or a URL. Error pages often repeat the request, and a reply is stored and
 * shown.
 */
export function redacted(text: string, secrets: readonly string[], length: number): string {
  // Most replies are shorter than any secret. A secret can appear in a shorter form only if it has escapes of its own.
  const couldFit = (secret: string): boolean => secret.length <= text.length || /[%&\\]/.test(secret);
  const wanted = secrets.filter((secret) => secret.length >= SHORTEST_SECRET && couldFit(secret));
  if (wanted.length === 0) return text.slice(0, length);

  // A secret that begins within `length` must be searched for up to its end.
  const longest = wanted.reduce((max, secret) => Math.max(max, secret.length), 0);
  const decodings = decodingsOf(text.slice(0, length + longest * LONGEST_ESCAPE));
  const spellings = wanted.flatMap((secret) => decodingsOf(secret).map((decoding) => decoding.text));
  const spans = decodings.flatMap((decoding) => spansOf(spellings, decoding)).sort(([a], [b]) => a - b);

  let shown = '';
  let at = 0;
  for (const [start, end] of spans) {
    if (start >= length) break;
    if (start >= at) shown += text.slice(at, start) + MASK;
    at = Math.max(at, end);
  }
  return shown + text.slice(at, length);
}

/** Finds where each secret is in the original text. A form writes a space as `+`, so the two count as the same. */
function spansOf(secrets: string[], { text, positions }: Decoding): [start: number, end: number][] {
  const spans: [number, number][] = [];
  const searched = text.replaceAll(' ', '+');
  for (const secret of secrets) {
    if (secret.length < SHORTEST_SECRET || secret.length > text.length) continue;
    const sought = secret.replaceAll(' ', '+');
    for (let at = searched.indexOf(sought); at >= 0; at = searched.indexOf(sought, at + sought.length)) {
      const end = at + sought.length;
      spans.push([positions?.[at] ?? at, positions?.[end] ?? end]);
    }
  }
  return spans;
}

/** Returns the text as it is, and after each layer of escapes has been decoded. */
function decodingsOf(text: string): Decoding[] {
  const decodings: Decoding[] = [{ text }];
  for (let last = decodings[0] as Decoding; decodings.length <= MAX_LAYERS && last.text.search(ESCAPE) >= 0;) {
    last = unescaped(last);
    decodings.push(last);
  }
  return decodings;
}

function unescaped({ text, positions: before }: Decoding): Decoding {
  const positions: number[] = [];
  let at = 0;
  const keepUpTo = (end: number): void => {
    for (; at < end; at++) positions.push(before?.[at] ?? at);
  };
  const plain = text.replace(ESCAPE, (escape: string, start: number) => {
    const characters = decodeEscape(escape);
    if (characters === escape) return escape;
    keepUpTo(start);
    for (let count = characters.length; count > 0; count--) positions.push(before?.[start] ?? start);
    at += escape.length;
    return characters;
  });
  // There is one more position than there are characters, for a secret that ends where the text ends.
  keepUpTo(text.length + 1);
  return { text: plain, positions };
}

function decodeEscape(escape: string): string {
  if (escape.startsWith('&')) return decodeHTMLStrict(escape);
  if (escape.startsWith('%')) return Buffer.from(escape.replaceAll('%', ''), 'hex').toString();
  return escape.length === 2 ? escape.slice(1) : String.fromCharCode(Number.parseInt(escape.slice(2), 16));
}
