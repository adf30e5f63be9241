import { lastHeader } from '../../contract/header-ids.js';
import { hasApicurioPrefix } from '../../contract/other-framings.js';
import type { RawRecord } from '../../domain/callback/record.js';

/** A schema's id in the registry, or its GUID, which Confluent's serializers write to a header in place of the id. */
export type SchemaId = number | string;

/** A value in the Confluent wire format, taken apart. */
export interface Frame {
  schemaId: SchemaId;
  /** What follows the schema's id. For Protobuf, it starts with the message type's place in its schema. */
  payload: Buffer;
}

/** The Confluent wire format starts with a zero byte and then the schema's id in four bytes. */
export const PREFIX_BYTES = 5;
/** In a header, it may instead start with a one and then the schema's GUID. */
const GUID_PREFIX_BYTES = 17;
const SCHEMA_ID_HEADER = '__value_schema_id';
const OPENING_BRACE = 0x7b;

/** Returns undefined unless the record names a schema, in its header or else at the start of its value. */
export function frameOf(value: Buffer, headers: RawRecord['headers']): Frame | undefined {
  const header = headers.length > 0 ? lastHeader(headers, SCHEMA_ID_HEADER) : undefined;
  const inHeader = header && (afterId(header) ?? afterGuid(header));
  if (!inHeader) return value[0] !== 0 || hasApicurioPrefix(value) ? undefined : afterId(value);
  // JSON needs no schema. Its header may even be wrong, copied from the record that its producer was handling.
  if (isJsonObject(value)) return undefined;
  return { ...inHeader, payload: inHeader.payload.length > 0 ? Buffer.concat([inHeader.payload, value]) : value };
}

function afterId(bytes: Buffer): Frame | undefined {
  if (bytes[0] !== 0 || bytes.length < PREFIX_BYTES) return undefined;
  return { schemaId: bytes.readInt32BE(1), payload: bytes.subarray(PREFIX_BYTES) };
}

function afterGuid(bytes: Buffer): Frame | undefined {
  if (bytes[0] !== 1 || bytes.length < GUID_PREFIX_BYTES) return undefined;
  const guid = bytes.toString('hex', 1, GUID_PREFIX_BYTES).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  return { schemaId: guid, payload: bytes.subarray(GUID_PREFIX_BYTES) };
}

function isJsonObject(value: Buffer): boolean {
  try {
    return value[0] === OPENING_BRACE && Boolean(JSON.parse(value.toString()));
  } catch {
    return false;
  }
}
