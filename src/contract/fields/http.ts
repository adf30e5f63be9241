import { z } from 'zod';
import { jsonOf } from '../json-of.js';
import { MAX_HEADER_BYTES, MAX_RECORD_BYTES, MAX_TEXT_LENGTH, MAX_URL_BYTES } from '../../domain/callback/limits.js';
import { MASK } from '../../domain/secrets/mask.js';
import { unpooledBuffer } from '../unpooled-buffer.js';
import { quote } from '../../domain/text/quote.js';
import { FieldError, field } from './field-error.js';
import { HALF_CHARACTER, HALF_CHARACTER_ADVICE, type Pairs, stringMap, text } from './text.js';

// The fields that become the HTTP request. What could never be sent is refused here, not at each attempt.

export const url = field(z.string('is not text; write a URL such as https://shop.example/notify'), (written) => {
  const address = written.trim();
  const fault = (advice: string, reason?: 'too_large'): FieldError =>
    new FieldError(advice, { reason, shown: shownUrl(address) });
  if (Buffer.byteLength(address) > MAX_URL_BYTES) {
    return fault('is over the limit of 8 KiB; put the content in the body', 'too_large');
  }
  if (!/^https?:\/\//i.test(address)) return fault('is not an http or https URL; start it with https://');
  if (/[\p{Cc}\p{Cs}]/u.test(address)) return fault('holds a line break or another control character; leave that out');
  // A URL parser forgives a third slash or a backslash, and so may find another host than a reader does.
  if (!/^https?:\/\/[^/\\?#]+(?:[/?#]|$)/i.test(address) || (URL.parse(address)?.port ?? '0') === '0') {
    return fault('has no valid host and port; write https://host:port/path, and percent-encode a password');
  }
  return address;
});

/**
 * Only the scheme and the host, as this is logged and a path may hold a token. A URL that is wrong can't be parsed to
 * find its password, so all that might be one is hidden.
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
    const fault = (advice: string): FieldError => new FieldError(advice, { key, shown: '' });
    if (!HEADER_NAME.test(key)) {
      // It may be a whole header, value and all.
      const shown = quote(key.replace(/(?<=[:=])[^]+/, MASK));
      return new FieldError("is not a header's name; write letters, digits and dashes", { shown });
    }
    if (CONNECTION_HEADER.test(name)) return fault('belongs to the connection, which callbackd manages; leave it out');
    if (!HEADER_VALUE.test(value)) return fault(HEADER_VALUE_ADVICE);
    if (names.has(name)) return fault('is given twice, in different cases; keep one');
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
    return HALF_CHARACTER.test(written)
      ? new FieldError(HALF_CHARACTER_ADVICE, { shown: '' })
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
  // Buffer.from passes over what it can't read, which would send other bytes than the producer's.
  const digits = written
    .replaceAll(/[\r\n]/g, '')
    .trim()
    .replace(/={1,2}$/, '');
  const valid = /^[\w+/-]*$/.test(digits) && digits.length % 4 !== 1;
  return valid ? unpooledBuffer(Buffer.from(digits, 'base64')) : new FieldError(BASE64_ADVICE, { shown: '' });
});
