import { digest } from '../domain/callback/ids.js';
import { MAX_NAME_LENGTH } from '../domain/callback/limits.js';
import type { RawRecord } from '../domain/callback/record.js';

// Ids are stored and compared for as long as a callback is kept, so the results of these functions must never change.

/** Finds an id for a request that has none in its value: the Kafka header `id`, or else the id of a CloudEvent. */
export function idInHeaders(headers: RawRecord['headers']): string | undefined {
  const text = (name: string): string => {
    const bytes = lastHeader(headers, name);
    return bytes ? idOfBytes(bytes) : '';
  };
  return text('id') || cloudEventId(text('ce_source'), text('ce_id')) || undefined;
}

/** If a header is repeated, the last one counts, as it does in Kafka's own clients. */
export function lastHeader(headers: RawRecord['headers'], name: string): Buffer | undefined {
  return headers.findLast(([each, value]) => each === name && value !== null)?.[1] ?? undefined;
}

/**
 * UTF-8 text stays as it is. Other bytes become hex, since decoding could turn two different ids into the same text.
 */
export function idOfBytes(bytes: Buffer): string {
  const text = bytes.toString();
  if (/^[ -~]*$/.test(text)) return text;
  // A binary number can be valid UTF-8 by chance, with characters that no id may hold.
  const looksBinary = text.includes('\0') || (text.includes('~') && /\p{Cc}/u.test(text));
  if (!looksBinary && Buffer.from(text).equals(bytes)) return text;
  return 2 * bytes.length <= MAX_NAME_LENGTH ? bytes.toString('hex') : digest(bytes);
}

/** A CloudEvent's id is unique only within its source, so two sources may both send the id `1`. */
export function cloudEventId(source: string, id: string): string {
  if (id === '') return '';
  const joined = source === '' ? id : `${source}#${id}`;
  const isUsable = joined.length <= MAX_NAME_LENGTH && !joined.includes('~') && !source.includes('#');
  return isUsable ? joined : digest(`${source.length}:${source}${id}`);
}
