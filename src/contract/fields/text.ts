import { z } from 'zod';
import { FieldError, field } from './field-error.js';
import { isObject } from './object.js';

/** A string with a lone surrogate has no UTF-8 encoding, so MongoDB and the receiver would get another character. */
export const LONE_SURROGATE = /\p{Cs}/u;
export const LONE_SURROGATE_ADVICE = 'holds half of a surrogate pair; cut text between characters, not inside one';

/** A string. A number is accepted too, and converted to its digits. */
export function text(maxLength: number) {
  return field(z.union([z.string().meta({ maxLength }), z.number()], 'is not text; write a string'), (value) => {
    if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
      return new FieldError('is too large a number to have kept its digits; write it as a string');
    }
    const written = String(value);
    if (written.length > maxLength && (written.length > 2 * maxLength || Array.from(written).length > maxLength)) {
      return new FieldError(`is over the limit of ${maxLength} characters; write a shorter one`, {
        reason: 'too_large',
      });
    }
    if (LONE_SURROGATE.test(written)) return new FieldError(LONE_SURROGATE_ADVICE);
    return written.includes('\0') ? new FieldError('holds a NUL character; leave that out') : written;
  });
}

/** One of a few words, in any case. */
export function word<const Word extends string>(words: readonly Word[]) {
  const normalize = (written: Word): unknown =>
    typeof written === 'string'
      ? (words.find((known) => known.toLowerCase() === written.trim().toLowerCase()) ?? written)
      : written;
  const advice = ({ input }: { input?: unknown }): string =>
    `is ${input === undefined ? 'missing' : 'not known'}; write one of ${words.join(', ')}`;
  return z.preprocess(normalize, z.enum(words, { error: advice }));
}

type Scalar = string | number | boolean | null;
export type Pairs = [name: string, value: string][];

/**
 * A map of strings. A number or a boolean is converted to text, and an entry that is `null` is left out. Error messages
 * never show a value, since it may be a credential.
 */
export function stringMap<Parsed>(maxBytes: number, read: (pairs: Pairs) => Parsed | FieldError) {
  const wire = z
    .custom<Record<string, Scalar>>()
    .meta({ type: 'object', additionalProperties: { type: ['string', 'number', 'boolean', 'null'] } });
  return field(wire, (map: unknown) => {
    const entries = map instanceof Map ? (map as Map<unknown, unknown>) : isObject(map) && Object.entries(map);
    // PHP writes an empty map as an empty array.
    if (Array.isArray(map) && map.length === 0) return undefined;
    if (!entries) return new FieldError('is not a map; write an object such as {"name": "value"}', { shown: '' });
    const pairs = pairsOf(entries, maxBytes);
    return pairs instanceof FieldError ? pairs : pairs.length > 0 ? read(pairs) : undefined;
  });
}

const SCALARS = new Set(['string', 'number', 'bigint', 'boolean']);

function pairsOf(entries: Iterable<[unknown, unknown]>, maxBytes: number): Pairs | FieldError {
  const pairs: Pairs = [];
  let bytes = 0;
  for (const [name, scalar] of entries) {
    if (scalar === null || scalar === undefined) continue;
    const key = String(name);
    if (!SCALARS.has(typeof scalar)) return new FieldError('is not text; write a string', { key, shown: '' });
    const value = `${scalar as Scalar}`;
    bytes += Buffer.byteLength(key) + Buffer.byteLength(value);
    if (bytes > maxBytes) {
      return new FieldError(`is over the limit of ${maxBytes / 1024} KiB; put less in it`, {
        reason: 'too_large',
        shown: '',
      });
    }
    if (LONE_SURROGATE.test(key) || LONE_SURROGATE.test(value)) {
      return new FieldError(LONE_SURROGATE_ADVICE, { key, shown: '' });
    }
    pairs.push([key, value]);
  }
  return pairs;
}
