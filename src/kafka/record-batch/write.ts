import { gzipSync } from 'node:zlib';
import crc32c from 'crc-32/crc32c.js';
import { FIELD_OFFSET, HEADER_BYTES, LOG_OVERHEAD, MAGIC } from './layout.js';

/** The codec's number in a batch's attributes. */
const GZIP = 1;

export interface OutgoingRecord {
  key: Buffer | null;
  value: Buffer | null;
  /** In order. A name may repeat. */
  headers: [name: string, value: Buffer | null][];
  /** Set for a record that must not be truncated. It is compressed if the topic refuses it as too large. */
  mayCompress?: boolean;
}

export function textHeaders(texts: Record<string, string>): OutgoingRecord['headers'] {
  return Object.entries(texts).map(([name, text]) => [name, Buffer.from(text)]);
}

/**
 * Encodes records as one batch, all with this timestamp. kafkajs's own encoder costs five times as much, and throws on
 * a header with no value, which a rejected record may have.
 */
export function writeBatch(records: OutgoingRecord[], timestamp: number, { gzip = false } = {}): Buffer {
  const sizes = records.map(sizeOf);
  let bytes = Buffer.allocUnsafe(sizes.reduce((sum, size) => sum + varintBytes(size) + size, HEADER_BYTES));

  let at = HEADER_BYTES;
  records.forEach(({ key, value, headers }, index) => {
    at = writeVarint(bytes, at, sizes[index]!);
    bytes[at++] = 0; // attributes
    bytes[at++] = 0; // timestamp delta
    at = writeVarint(bytes, at, index);
    at = writeField(bytes, at, key);
    at = writeField(bytes, at, value);
    at = writeVarint(bytes, at, headers.length);
    for (const [name, content] of headers) at = writeField(bytes, writeField(bytes, at, Buffer.from(name)), content);
  });

  if (gzip) bytes = Buffer.concat([bytes.subarray(0, HEADER_BYTES), gzipSync(bytes.subarray(HEADER_BYTES))]);

  bytes.fill(0, 0, HEADER_BYTES);
  bytes.writeInt32BE(bytes.length - LOG_OVERHEAD, FIELD_OFFSET.length);
  bytes[FIELD_OFFSET.magic] = MAGIC;
  if (gzip) bytes.writeInt16BE(GZIP, FIELD_OFFSET.attributes);
  bytes.writeInt32BE(records.length - 1, FIELD_OFFSET.lastDelta);
  bytes.writeBigInt64BE(BigInt(timestamp), FIELD_OFFSET.firstTime);
  bytes.writeBigInt64BE(BigInt(timestamp), FIELD_OFFSET.maxTime);
  // A producer id, an epoch and a sequence number of -1: the producer is not idempotent.
  bytes.fill(0xff, FIELD_OFFSET.producer, FIELD_OFFSET.count);
  bytes.writeInt32BE(records.length, FIELD_OFFSET.count);
  bytes.writeInt32BE(crc32c.buf(bytes.subarray(FIELD_OFFSET.attributes)), FIELD_OFFSET.checksum);
  return bytes;
}

/** The encoded size of a record at `index` in its batch, without its length prefix. */
export function sizeOf({ key, value, headers }: OutgoingRecord, index: number): number {
  let size = 2 + varintBytes(index) + fieldBytes(key?.length) + fieldBytes(value?.length) + varintBytes(headers.length);
  for (const [name, content] of headers) size += fieldBytes(Buffer.byteLength(name)) + fieldBytes(content?.length);
  return size;
}

const zigzag = (value: number): number => (value << 1) ^ (value >> 31);
const varintBytes = (value: number): number => Math.ceil((32 - Math.clz32(zigzag(value) | 1)) / 7);
const fieldBytes = (length = -1): number => varintBytes(length) + Math.max(0, length);

function writeField(bytes: Buffer, at: number, field: Buffer | null): number {
  if (field === null) return writeVarint(bytes, at, -1);
  const from = writeVarint(bytes, at, field.length);
  bytes.set(field, from);
  return from + field.length;
}

function writeVarint(bytes: Buffer, at: number, value: number): number {
  let remaining = zigzag(value);
  for (; remaining >= 0x80; remaining >>= 7) bytes[at++] = 0x80 | remaining;
  bytes[at] = remaining;
  return at + 1;
}
