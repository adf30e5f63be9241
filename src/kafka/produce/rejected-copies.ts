import type { Rejection } from '../../domain/callback/input.js';
import type { RawRecord } from '../../domain/callback/record.js';
import { type OutgoingRecord, sizeOf, textHeaders } from '../record-batch/write.js';

/** Marks the copy of a source's event, which must not be read as a request or a command if someone copies it back. */
export const UNMAPPED_HEADER = 'callbackd-unmapped';

const MIN_KEPT_BYTES = 256;
/**
 * A larger copy is not tried. A record that came compressed can be over a broker's socket.request.max.bytes, and the
 * broker then closes the connection, which looks like an outage and not like a refusal.
 */
const MAX_COPY_BYTES = 8 * 2 ** 20;

/**
 * The copies of a record to try on the rejected topic, in order: first the whole record, then ever shorter ones in case
 * the topic refuses it as too large.
 */
export function rejectedCopies({ reason, message }: Rejection, record: RawRecord): OutgoingRecord[] {
  const { key, value, headers, source } = record;
  const length = value?.length ?? 0;
  const reasonHeaders = {
    'callbackd-reason': reason,
    'callbackd-error': message,
    ...(source && { ...originHeaders({ ...record, source }), [UNMAPPED_HEADER]: 'true' }),
  };
  const truncatedHeaders = (kept: number, more = ''): Record<string, string> => ({
    ...reasonHeaders,
    'callbackd-truncated': `the first ${kept} of ${length} bytes${more}`,
  });
  const valueUpTo = (kept: number): Buffer | null => value?.subarray(0, kept) ?? null;

  const shorter: number[] = [];
  for (let kept = length >> 1; kept >= MIN_KEPT_BYTES; kept >>= 1) shorter.push(kept);
  const copies: OutgoingRecord[] = [
    { key, value, headers: mergeHeaders(headers, reasonHeaders) },
    ...shorter.map((kept) => ({ key, value: valueUpTo(kept), headers: mergeHeaders(headers, truncatedHeaders(kept)) })),
    // If those are refused too, the key or the headers are too large. A key stays, since a compacted topic needs one.
    ...[length, ...shorter, ...(length > MIN_KEPT_BYTES ? [MIN_KEPT_BYTES] : [])].map((kept) => ({
      key: key?.subarray(0, MIN_KEPT_BYTES) ?? Buffer.alloc(0),
      value: valueUpTo(kept),
      headers: textHeaders(truncatedHeaders(kept, `, ${MIN_KEPT_BYTES} of the key at most, and no headers`)),
    })),
  ];
  return copies.filter((copy) => sizeOf(copy, 0) <= MAX_COPY_BYTES);
}

/** Says which of a source's records something was made from. */
export function originHeaders(
  origin: Required<Pick<RawRecord, 'source' | 'topic' | 'partition' | 'offset'>>,
): Record<string, string> {
  return {
    'callbackd-source': origin.source,
    'callbackd-source-topic': origin.topic,
    'callbackd-source-partition': String(origin.partition),
    'callbackd-source-offset': String(origin.offset),
  };
}

/** A record that was copied back from the rejected topic has callbackd's headers already. They are replaced. */
function mergeHeaders(original: RawRecord['headers'], added: Record<string, string>): OutgoingRecord['headers'] {
  return [...original.filter(([name]) => !Object.hasOwn(added, name)), ...textHeaders(added)];
}
