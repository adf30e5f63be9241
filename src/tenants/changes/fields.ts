import { isIP } from 'node:net';
import { domainToASCII } from 'node:url';
import { z } from 'zod';
import { FieldError, field } from '../../contract/fields/field-error.js';
import { HEADER_NAME, HEADER_VALUE, HEADER_VALUE_ADVICE, url } from '../../contract/fields/http.js';
import { MAX_NAME_LENGTH, MAX_TEXT_LENGTH } from '../../domain/callback/limits.js';
import { RESERVED_HEADERS } from '../../http/call.js';

// The kinds of value in a tenant's or an endpoint's settings. No message quotes a value, which may be a secret.

const MAX_SECRET_LENGTH = 8192;
const MAX_PEM_LENGTH = 256 * 1024;

export function line(maxLength = MAX_TEXT_LENGTH): z.ZodString {
  return z
    .string('is not text; write a string')
    .max(maxLength, `is over the limit of ${maxLength} characters`)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), 'holds a line break or another control character; leave that out');
}

/** Trims the white space that comes along when a value is copied from a file or a page. */
export function trimmed(maxLength?: number) {
  return z
    .string('is not text; write a string')
    .trim()
    .pipe(line(maxLength).min(1, 'is empty; write a value, or leave it out'));
}

export function list<Item extends z.ZodType>(item: Item, max: number, example: string): z.ZodArray<Item> {
  return z.array(item, `is not a list; write one such as ${example}`).max(max, `has over ${max} items`);
}

/** Accepts a number as text too, which is how it comes from a form or a spreadsheet. */
export function number(schema: z.ZodNumber) {
  const isDigits = (written: unknown): boolean => typeof written === 'string' && /^\s*\d+(?:\.\d+)?\s*$/.test(written);
  return z.preprocess((written: number) => (isDigits(written) ? Number(written) : written), schema);
}

export const secret = trimmed(MAX_SECRET_LENGTH);
export const password = line(MAX_SECRET_LENGTH);
export const username = line().refine(
  (text) => !text.includes(':'),
  'holds a colon, which Basic authentication forbids',
);
export const token = secret
  .refine((text) => /^[ -~]*$/.test(text), 'holds a character outside ASCII, which HTTP does not carry')
  .transform((text) => text.replace(/^Bearer +/i, ''));

export const tokenUrl = url.refine(
  (text) => !/^https?:\/\/[^/?#]*@/i.test(text),
  'holds a user or a password; give those as clientId and clientSecret',
);

/** Line ends may be written as `\n`, as they are when the text comes from an environment variable. */
export const pem = z
  .string('is not text; write the PEM text itself')
  .max(MAX_PEM_LENGTH, 'is over the limit of 256 KiB')
  .transform((text) => text.replaceAll(/(?:\\r)?\\n/g, '\n').replaceAll(/^[ \t\uFEFF]+|\r/gm, ''));

/** One line of text, or a private key in PEM. */
export const signingSecret = field(z.string('is not text; write a string'), readSigningSecret);

function readSigningSecret(written: string): string | FieldError {
  const read = (written.includes('-----BEGIN ') ? pem : secret).safeParse(written);
  return read.success ? read.data.trim() : new FieldError(read.error.issues[0]?.message ?? '', { shown: '' });
}

export const fingerprint = trimmed().refine(
  (text) => /^[\da-f]{8}$/.test(text),
  'is not a fingerprint; write one from `secrets`',
);

const storedSecret = z.strictObject({ fingerprint });

/** A signing secret itself, or the fingerprint of one that is stored. */
export const listedSecret = field(
  z.union([z.string(), storedSecret], 'is not text; write a string, or {"fingerprint": …}'),
  (written) => (typeof written === 'string' ? readSigningSecret(written) : written),
);

export const serial = trimmed(MAX_NAME_LENGTH).refine(
  (text) => /^[\w-]+$/.test(text),
  "is not a serial; write the certificate's serial number in hex with no colons, or the public key's id",
);

export const type = trimmed()
  .refine(
    (text) => !text.slice(0, -1).includes('*'),
    'has a * that is not at its end; write a type, or the start of one as in payment.*',
  )
  .refine(
    (text) => !/[,;，；、]/.test(text),
    'holds a comma or a semicolon, so it would match nothing; give each type by itself',
  );

export const host = field(trimmed(MAX_NAME_LENGTH), (written) => {
  const [, wildcard = '', name = ''] = /^(\*\.)?(.*?)\.?$/.exec(written) ?? [];
  const address = name.replace(/^\[(.*)]$/, '$1');
  if (!wildcard && isIP(address) === 6 && URL.canParse(`http://[${address}]`)) {
    return new URL(`http://[${address}]`).hostname.slice(1, -1);
  }
  const ascii = /[/\\?#:@]/.test(name) ? '' : domainToASCII(name);
  if (/^[\w-]+(?:\.[\w-]+)*$/.test(ascii) && !(wildcard && isIP(ascii))) return wildcard + ascii;
  return new FieldError(
    'is not a host; write one with no scheme, port or path, such as shop.example or *.shop.example',
  );
});

export const network = z
  .string('is not text; write a CIDR such as 10.0.0.0/8')
  .trim()
  .pipe(z.union([z.cidrv4(), z.cidrv6(), z.ipv4(), z.ipv6()], 'is not a network; write a CIDR such as 10.0.0.0/8'));

const headerValue = z.union([z.string(), z.number(), z.boolean(), z.null()], 'is not text; write a string');

export const headers = field(
  z.record(z.string(), headerValue, 'is not a map; write an object such as {"name": "value"}'),
  (written) => {
    const read = new Map<string, [string, string | null]>();
    for (const [key, given] of Object.entries(written)) {
      const name = key.toLowerCase();
      const value = given === null ? null : String(given).trim();
      const invalid = (advice: string): FieldError => new FieldError(advice, { key });
      // The key is not quoted, because it may be a whole header with its value.
      if (!HEADER_NAME.test(key))
        return new FieldError("has a key that is no header's name; write letters, digits and dashes");
      if (RESERVED_HEADERS.has(name)) return invalid('is set by callbackd; leave it out');
      if (read.has(name)) return invalid('is given twice, in different cases; keep one');
      if (!HEADER_VALUE.test(value ?? '')) return invalid(HEADER_VALUE_ADVICE);
      read.set(name, [key, value]);
    }
    return Object.fromEntries(read.values());
  },
);
