import { contentTypeOf, type SourceRecord } from '../../contract/sources/event.js';
import { type Mapped, mapRecord, passReasonOf } from '../../contract/sources/mapping.js';
import type { Source } from '../../contract/sources/source.js';
import type { FetchedRecord } from '../record-batch/read.js';
import type { FramedJson } from '../schema-registry/framed-json.js';

/** Data of any other declared type may start with a zero byte by chance, and goes to the merchant as it is. */
const REGISTRY_TYPES = /json|avro|proto/i;

/** `framedJson`, with the caller's choice of what happens while the registry is away. */
export type Decode = (value: Buffer, headers: SourceRecord['headers']) => Promise<FramedJson> | undefined;

/** Whether `readBatches` has made this record up, in place of a transaction's marker or of aborted records. */
export function isGap({ key, value, headers, unreadable }: FetchedRecord): boolean {
  return value === null && key === null && headers.length === 0 && unreadable === undefined;
}

/** What a source makes of a record. Only a record that needs a schema gives a promise, since awaiting each is slow. */
export function readRecord(source: Source, record: SourceRecord, decode: Decode): Mapped | Promise<Mapped> {
  const result = passReasonOf(source, record);
  if (result) return { result };
  const mayBeFramed = record.value && !record.unreadable && REGISTRY_TYPES.test(contentTypeOf(record) ?? 'json');
  const decoding = mayBeFramed ? decode(record.value!, record.headers) : undefined;
  if (!decoding) return mapRecord(source, record);
  return decoding.then((decoded) =>
    'json' in decoded
      ? mapRecord(source, { ...record, value: Buffer.from(decoded.json), isDecoded: true })
      : mapRecord(source, { ...record, unreadable: decoded.undecodable }),
  );
}
