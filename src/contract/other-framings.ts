import { isUtf8 } from 'node:buffer';
import type { RawRecord } from '../domain/callback/record.js';

const ADVICE = "write JSON, or use one of Confluent's serializers";
const GLUE_HEADER_BYTES = 18;
const APICURIO_PREFIX_BYTES = 9;
const HEAD_BYTES = 256;

/**
 * Says how a value is framed if that is neither JSON nor the Confluent wire format, and what to do about it. The bare
 * formats have no mark and are told by their looks, so text gets the benefit of the doubt unless it `mustBeJson`.
 */
export function otherFraming(
  value: Buffer,
  headers: RawRecord['headers'],
  { mustBeJson = false } = {},
): string | undefined {
  const framing = markedFraming(value, headers) ?? bareFormat(value, mustBeJson);
  return framing && `the record is ${framing}; ${ADVICE}`;
}

/** Apicurio's id has eight bytes, so the four that Confluent's format would read are zero, which is no schema's id. */
export function hasApicurioPrefix(value: Buffer): boolean {
  return value.length >= APICURIO_PREFIX_BYTES && value.readUIntBE(0, 6) === 0 && value.readUIntBE(6, 3) > 0;
}

function markedFraming(value: Buffer, headers: RawRecord['headers']): string | undefined {
  const start = value.toString('latin1', 0, 4);
  if (start === 'Obj\u0001') return 'an Avro container file';
  if (start.startsWith('\u00c3\u0001')) return "in Avro's single-object encoding";
  // The second byte says whether the rest is compressed.
  const isGlue = value[0] === 3 && (value[1] === 0 || value[1] === 5) && value.length >= GLUE_HEADER_BYTES;
  if (isGlue) return "in the AWS Glue Schema Registry's format";
  if (hasApicurioPrefix(value)) return "in Apicurio's format, with a schema id of 8 bytes";
  const isApicurioId = ([name]: RawRecord['headers'][number]): boolean => /^apicurio\.value\.\w+Id$/.test(name);
  return headers.some(isApicurioId) ? "in Apicurio's format, with the schema's id in a header" : undefined;
}

function bareFormat(value: Buffer, mustBeJson: boolean): string | undefined {
  const head = value.toString('latin1', 0, HEAD_BYTES);
  // This is JSON that is broken, or that is in another encoding than UTF-8.
  if (/^(?:\u00ef\u00bb\u00bf)? *[{[]|^\u00ff\u00fe|^\u00fe\u00ff/.test(head)) return undefined;
  const isText = isUtf8(value) && !/[^\t\n\r -\u00ff]/.test(head);
  // Protobuf starts with a newline if its first field is a string.
  if ((!isText || head.startsWith('\n')) && isProtobuf(value)) return 'bare Protobuf, which names no schema';
  return isText && !(mustBeJson && isAvroStrings(value))
    ? undefined
    : 'bare Avro, or other binary data that names no schema';
}

/** Whether the bytes are whole Protobuf fields, in the order of their numbers, as serializers write them. */
function isProtobuf(value: Buffer): boolean {
  let at = 0;
  for (let lastField = 1; at < value.length;) {
    const [tag, afterTag] = varintAt(value, at);
    const [field, wireType] = [Math.floor(tag / 8), tag % 8];
    if (field < lastField) return false;
    lastField = field;
    const [length, afterVarint] = varintAt(value, afterTag);
    // By wire type: a varint, eight bytes, a length and that many bytes, two that are obsolete, and four bytes.
    at = [afterVarint, afterTag + 8, afterVarint + length, NaN, NaN, afterTag + 4][wireType] ?? NaN;
  }
  return at === value.length;
}

/** An Avro record that has only strings can pass for text, since each length is one byte that may be printable. */
function isAvroStrings(value: Buffer): boolean {
  let at = 0;
  while (at < value.length) {
    const [doubledLength, start] = varintAt(value, at);
    at = doubledLength % 2 === 0 ? start + doubledLength / 2 : NaN;
  }
  return at > 0 && at === value.length;
}

/** Both are NaN if the bytes end first. */
function varintAt(bytes: Buffer, start: number): [value: number, end: number] {
  for (let at = start, sum = 0, weight = 1; at < bytes.length; at++, weight *= 0x80) {
    sum += (bytes[at]! & 0x7f) * weight;
    if (bytes[at]! < 0x80) return [sum, at + 1];
  }
  return [NaN, NaN];
}
