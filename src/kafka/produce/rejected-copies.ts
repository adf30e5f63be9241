import type { Rejection } from '../../domain/callback/input.js';
import type { RawRecord } from '../../domain/callback/record.js';
import { type OutgoingRecord, sizeOf, textHeaders } from '../record-batch/write.js';

const SHORTEST_BYTES = 256;
/**
 * A larger copy is not tried. A record that came compressed can be over a broker's socket.request.max.bytes, and the
 * broker then closes the connection, which looks like an outage and not like a refusal.
 */
const LONGEST_BYTES = 8 * 2 ** 20;

/** The record for `rejected`: first whole, then ever shorter, for a topic that refuses the one before. */
export function rejectedCopies({ reason, message }: Rejection, { key, value, headers }: RawRecord): OutgoingRecord[] {
  const length = value?.length ?? 0;
  const verdict = { 'callbackd-reason': reason, 'callbackd-error': message };
  const cut = (kept: number, more = ''): Record<string, string> => ({
    ...verdict,
    'callbackd-truncated': `the first ${kept} of ${length} bytes${more}`,
  });
  const start = (kept: number): Buffer | null => value?.subarray(0, kept) ?? null;

  const shorter: number[] = [];
  for (let kept = length >> 1; kept >= SHORTEST_BYTES; kept >>= 1) shorter.push(kept);
  const copies: OutgoingRecord[] = [
    { key, value, headers: withOurs(headers, verdict) },
    ...shorter.map((kept) => ({ key, value: start(kept), headers: withOurs(headers, cut(kept)) })),
    // What is left to be too large is the key or the headers. A compacted topic refuses a record with no key.
    ...[length, ...shorter, ...(length > SHORTEST_BYTES ? [SHORTEST_BYTES] : [])].map((kept) => ({
      key: key?.subarray(0, SHORTEST_BYTES) ?? Buffer.alloc(0),
      value: start(kept),
      headers: textHeaders(cut(kept, `, ${SHORTEST_BYTES} of the key at most, and no headers`)),
    })),
  ];
  return copies.filter((copy) => sizeOf(copy, 0) <= LONGEST_BYTES);
}

/** A record that was copied back from `rejected` has ours already, and they are replaced. */
function withOurs(theirs: RawRecord['headers'], ours: Record<string, string>): OutgoingRecord['headers'] {
  return [...theirs.filter(([name]) => !Object.hasOwn(ours, name)), ...textHeaders(ours)];
}
