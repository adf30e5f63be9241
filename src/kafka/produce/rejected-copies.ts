import type { Rejection } from '../../callback/input.js';
import type { Source } from '../../callback/source.js';
import { type Outgoing, textHeaders } from './record-batch.js';

const SHORTEST_BYTES = 256;

/** The record for `rejected`: first whole, then ever shorter, for a topic that refuses the one before. */
export function* rejectedCopies({ reason, message }: Rejection, source: Source): Generator<Outgoing> {
  const { key, value, headers } = source;
  const verdict = { 'callbackd-reason': reason, 'callbackd-error': message };
  yield { key, value, headers: withOurs(headers, verdict) };

  const length = value?.length ?? 0;
  const cut = (kept: number, more = ''): Record<string, string> => ({
    ...verdict,
    'callbackd-truncated': `the first ${Math.min(kept, length)} of ${length} bytes${more}`,
  });
  for (let kept = length >> 1; kept >= SHORTEST_BYTES; kept >>= 1) {
    yield { key, value: value!.subarray(0, kept), headers: withOurs(headers, cut(kept)) };
  }
  // What is left to be too large is the key or the headers. A compacted topic refuses a record with no key.
  yield {
    key: key?.subarray(0, SHORTEST_BYTES) ?? Buffer.alloc(0),
    value: value?.subarray(0, SHORTEST_BYTES) ?? null,
    headers: withOurs([], cut(SHORTEST_BYTES, `, ${SHORTEST_BYTES} of the key at most, and no headers`)),
  };
}

/** A record that was copied back from `rejected` has ours already, and they are replaced. */
function withOurs(theirs: Source['headers'], ours: Record<string, string>): Outgoing['headers'] {
  return [...theirs.filter(([name]) => !Object.hasOwn(ours, name)), ...textHeaders(ours)];
}
