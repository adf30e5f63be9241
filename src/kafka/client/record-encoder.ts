import type { Message } from 'kafkajs';

type Field = Buffer | string | null | undefined;
type Fields = Pick<Message, 'key' | 'value' | 'headers'> & { offsetDelta?: number; timestampDelta?: number };

/** Enough for any safe integer. */
const VARINT_BYTES = 8;

/**
 * One record of a batch, in the shape of the encoder that kafkajs expects back. Unlike kafkajs's own it takes a header
 * with no value, and allocates once.
 */
export function encodeRecord(record: Fields): { buf: Buffer; buffer: Buffer } {
  const { offsetDelta = 0, timestampDelta = 0, key, value, headers } = record;
  const pairs: Field[] = [];
  for (const name in headers) for (const each of [headers[name]].flat()) pairs.push(name, each);
  const most = [key, value, ...pairs].reduce((sum, field) => sum + VARINT_BYTES + Buffer.byteLength(field ?? ''), 0);
  const bytes = Buffer.allocUnsafe(most + 5 * VARINT_BYTES);

  // The length comes first and is known last, so room is left for it.
  let at = VARINT_BYTES;
  bytes[at++] = 0; // attributes
  at = writeVarint(bytes, at, timestampDelta);
  at = writeVarint(bytes, at, offsetDelta);
  at = writeField(bytes, at, key);
  at = writeField(bytes, at, value);
  at = writeVarint(bytes, at, pairs.length / 2);
  for (const field of pairs) at = writeField(bytes, at, field);

  const start = VARINT_BYTES - writeVarint(bytes, 0, at - VARINT_BYTES);
  const buffer = bytes.copyWithin(start, 0, VARINT_BYTES - start).subarray(start, at);
  return { buf: buffer, buffer };
}

function writeField(bytes: Buffer, at: number, field: Field): number {
  if (field == null) return writeVarint(bytes, at, -1);
  const from = writeVarint(bytes, at, Buffer.byteLength(field));
  return from + (typeof field === 'string' ? bytes.write(field, from) : field.copy(bytes, from));
}

function writeVarint(bytes: Buffer, at: number, value: number): number {
  let rest = value < 0 ? -2 * value - 1 : 2 * value;
  for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) bytes[at++] = 0x80 + (rest % 0x80);
  bytes[at] = rest;
  return at + 1;
}
