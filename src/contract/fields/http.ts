import { z } from 'zod';
import { jsonOf } from '../json-of.js';
import { MAX_HEADER_BYTES, MAX_RECORD_BYTES, MAX_TEXT_LENGTH, MAX_URL_BYTES } from '../../domain/callback/limits.js';
import { MASK } from '../../domain/secrets/mask.js';
import { unpooledBuffer } from '../unpooled-buffer.js';
import { quote } from '../../domain/text/quote.js';
import { FieldError, field } from './field-error.js';
import { LONE_SURROGATE, LONE_SURROGATE_ADVICE, type Pairs, stringMap, text } from './text.js';

// These fields become the HTTP request. A value that could never be sent is refused here, not at each attempt.

export const url = field(z.string('is not text; write a URL such as https://shop.example/notify'), (written) => {
  const address = written.trim();
  const invalid = (advice: string, reason?: 'too_large'): FieldError =>
    new FieldError(advice, { reason, shown: shownUrl(address) });
  if (Buffer.byteLength(address) > MAX_URL_BYTES) {
    return invalid('is over the limit of 8 KiB; put the content in the body', 'too_large');
  }
  if (!/^https?:\/\//i.test(address)) return invalid('is not an http or https URL; start it with https://');
  if (/[\p{Cc}\p{Cs}]/u.test(address))
    return invalid('holds a line break or another control character; leave that out');
  // A URL parser tolerates a third slash or a backslash, and may then find a different host than a person would.
  if (!/^https?:\/\/[^/\\?#]+(?:[/?#]|$)/i.test(address) || (URL.parse(address)?.port ?? '0') === '0') {
    return invalid('has no valid host and port; write https://host:port/path, and percent-encode a password');
  }
  return address;
});

/**
 * Shows only the scheme and the host, because the result is logged and a path may hold a token. An invalid URL can't be
 * parsed to find its password, so everything that might be a password is masked.
 */
function shownUrl(address: string): string {
  const [, scheme = '', authority = ''] = /^([a-z]{1,12}:\/\/)?([^/\\?#]*)/i.exec(address) ?? [];
  const at = address.lastIndexOf('@');
  if (at < 0) return quote(scheme + authority);
  return quote(scheme + MASK + authority.slice(at - scheme.length));
}

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
export const HEADER_VALUE = /^[\t -~]*$/;
export const HEADER_VALUE_ADVICE =
  'holds a line break or a character outside ASCII, which HTTP does not carry; percent-encode it';
const CONNECTION_HEADER = /^(?:host|content-length|transfer-encoding|connection|keep-alive|upgrade|expect)$/;

export const headers = stringMap(MAX_HEADER_BYTES, (pairs) => {
  const names = new Set<string>();
  const trimmed: Pairs = pairs.map(([name, value]) => [name, value.trim()]);
  for (const [key, value] of trimmed) {
    const name = key.toLowerCase();
    const invalid = (advice: string): FieldError => new FieldError(advice, { key, shown: '' });
    if (!HEADER_NAME.test(key)) {
      // The producer may have put a whole header in the name, so its value is masked.
      const shown = quote(key.replace(/(?<=[:=])[^]+/, MASK));
      return new FieldError("is not a header's name; write letters, digits and dashes", { shown });
    }
    if (CONNECTION_HEADER.test(name))
      return invalid('belongs to the connection, which callbackd manages; leave it out');
    if (!HEADER_VALUE.test(value)) return invalid(HEADER_VALUE_ADVICE);
    if (names.has(name)) return invalid('is given twice, in different cases; keep one');
    names.add(name);
  }
  return Object.fromEntries(trimmed);
});

export const contentType = field(text(MAX_TEXT_LENGTH), (written) =>
  HEADER_VALUE.test(written.trim()) ? written.trim() : new FieldError(HEADER_VALUE_ADVICE),
);

export const form = stringMap(MAX_RECORD_BYTES, (pairs) => new URLSearchParams(pairs).toString());

export const body = field(z.unknown(), (written) => {
  if (written instanceof Uint8Array) return unpooledBuffer(written);
  if (typeof written === 'string') {
    return LONE_SURROGATE.test(written)
      ? new FieldError(LONE_SURROGATE_ADVICE, { shown: '' })
      : unpooledBuffer(written);
  }
  try {
    return unpooledBuffer(jsonOf(written));
  } catch {
    return new FieldError("can't be written as JSON; give its text as a string", { shown: '' });
  }
});

const BASE64_ADVICE = 'is not base64; encode the bytes, or give text as body';

export const bodyBase64 = field(z.string(BASE64_ADVICE).meta({ contentEncoding: 'base64' }), (written) => {
  // Buffer.from skips characters that are not base64, so we would send other bytes than the producer meant.
  const digits = written
    .replaceAll(/[\r\n]/g, '')
    .trim()
    .replace(/={1,2}$/, '');
  const valid = /^[\w+/-]*$/.test(digits) && digits.length % 4 !== 1;
  return valid ? unpooledBuffer(Buffer.from(digits, 'base64')) : new FieldError(BASE64_ADVICE, { shown: '' });
});
