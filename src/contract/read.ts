import { isObject } from './fields/object.js';
import { idOfBytes } from './header-ids.js';
import type { Input, RejectionReason } from '../domain/callback/input.js';
import { itemsOf, membersOf } from './json-text.js';
import { MAX_RECORD_BYTES } from '../domain/callback/limits.js';
import { excerpt } from '../domain/text/quote.js';
import { fieldNamed, type RecordContext, readEntries, refuse } from './read-fields.js';

export type { RecordContext };

const MAX_WRAPPINGS = 4;
const HEAD_BYTES = 8 * 1024;
const utf8 = new TextDecoder('utf-8', { fatal: true });

export const unreadable = (reason: RejectionReason, message: string): Input => ({
  kind: 'rejection',
  rejection: { reason, message },
});

/** Reads a JSON record as a request, a command or a rejection. It never throws. */
export function readJson(value: Buffer, context: RecordContext): Input {
  if (value.length > MAX_RECORD_BYTES) return tooLarge(value);
  let text: string;
  try {
    text = utf8.decode(value);
  } catch {
    return unreadable('undecodable', 'the record is not UTF-8; write JSON in UTF-8, with other bytes in bodyBase64');
  }
  return readText(text, context, 0);
}

/** Reads a decoded Avro or Protobuf record, or any other object, which may hold a bigint, bytes or a Date. It never throws. */
export function readFields(fields: unknown, context: RecordContext): Input {
  if (typeof fields === 'string') return readJson(Buffer.from(fields), context);
  if (!isObject(fields)) return notAnObject(fields);
  return readEntries(
    Object.entries(fields).map(([name, value]) => [name, asInJson(fieldNamed(name), value)]),
    context,
  );
}

function readText(text: string, context: RecordContext, wrappings: number): Input {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    // The parser's message ends by quoting the record, which may hold a credential, so that part is cut off.
    const where = excerpt((error as Error).message.replace(/, (?:\.\.\.)?"[^]*|^"[^]*/, '') || 'Unexpected value');
    return unreadable(
      'undecodable',
      `the record is not JSON (${where}); write one JSON object, or use one of Confluent's serializers`,
    );
  }
  if (wrappings < MAX_WRAPPINGS) {
    if (typeof parsed === 'string') return readText(parsed, context, wrappings + 1);
    if (isConnectEnvelope(parsed)) return readText(membersOf(text).get('payload') ?? '', context, wrappings + 1);
  }
  return isObject(parsed) ? readEntries(asWritten(parsed, text), context) : notAnObject(parsed);
}

export function isConnectEnvelope(parsed: unknown): boolean {
  return isObject(parsed) && 'schema' in parsed && 'payload' in parsed && Object.keys(parsed).length === 2;
}

const KEEP_DIGITS = new Set<unknown>([
  'id',
  'tenant',
  'reference',
  'type',
  'endpoint',
  'policy',
  'orderingKey',
  'commandId',
]);
const MAPS = new Set<unknown>(['headers', 'form', 'metadata']);

/** Returns the object's entries, with the producer's original text wherever parsing has lost digits or formatting. */
function asWritten(parsed: Record<string, unknown>, text: string): [string, unknown][] {
  let members: Map<string, string> | undefined;
  const textOf = (name: string): string => (members ??= membersOf(text)).get(name) ?? '';
  return Object.keys(parsed).map((written) => {
    const value = parsed[written];
    if (typeof value === 'string' || value === null) return [written, value];
    const name = fieldNamed(written);
    if (name === 'body' || (typeof value === 'number' && KEEP_DIGITS.has(name))) return [written, textOf(written)];
    if (!MAPS.has(name) || !isObject(value)) return [written, value];
    if (name !== 'form' && !Object.values(value).some((item) => typeof item === 'number')) return [written, value];
    const map = new Map<string, unknown>();
    for (const [key, item] of membersOf(textOf(written)))
      map.set(key, typeof value[key] === 'number' ? item : value[key]);
    return [written, map];
  });
}

function asInJson(name: string | undefined, value: unknown): unknown {
  if (name === 'body') return value instanceof Uint8Array && value.length === 0 ? '' : value;
  if (typeof value === 'bigint') return value === 0n && !KEEP_DIGITS.has(name) ? 0 : String(value);
  if (value instanceof Date) return value.toJSON() ?? String(value);
  if (!(value instanceof Uint8Array)) return value;
  if (name === 'bodyBase64') return Buffer.from(value).toString('base64');
  if (name === 'id') return idOfBytes(Buffer.from(value));
  try {
    return utf8.decode(value);
  } catch {
    return value;
  }
}

function notAnObject(value: unknown): Input {
  const kind = Array.isArray(value) ? 'an array' : value === null ? 'null' : `a ${typeof value}`;
  return unreadable('invalid', `the record is ${kind}; write one object in each record, such as {"url": …, "body": …}`);
}

/** Parses only the start of an oversized record, so that the rejection can name its id and tenant. */
function tooLarge(value: Buffer): Input {
  const message = `the record, of ${value.length} bytes, is over the limit of 1 MiB; send less, or a link to the content`;
  try {
    const head = `{${itemsOf(value.toString('utf8', 0, HEAD_BYTES)).join()}}`;
    const entries = asWritten(JSON.parse(head) as Record<string, unknown>, head);
    const fields: Record<string, unknown> = Object.fromEntries(
      entries.map(([name, item]) => [fieldNamed(name), item || undefined]),
    );
    // The tenant may come later in the record, so the default tenant is not assumed.
    return refuse({ ...fields, tenant: fields.tenant ?? false }, message, 'too_large');
  } catch {
    return unreadable('too_large', message);
  }
}
