import type { IHeaders, Message } from 'kafkajs';
import type { Rejection } from '../../callback/input.js';
import type { Source } from '../../callback/source.js';

const SHORTEST_BYTES = 256;

/** The record for `rejected`: first whole, then ever shorter, for a topic that refuses the one before. */
export function* rejectedCopies({ reason, message }: Rejection, source: Source): Generator<Message> {
  const { key, value } = source;
  const verdict = { 'callbackd-reason': reason, 'callbackd-error': message };
  const headers = { ...byName(source.headers), ...verdict };
  yield { key, value, headers };

  const length = value?.length ?? 0;
  const cut = (kept: number, more = ''): IHeaders => ({
    'callbackd-truncated': `the first ${Math.min(kept, length)} of ${length} bytes${more}`,
  });
  for (let kept = length >> 1; kept >= SHORTEST_BYTES; kept >>= 1) {
    yield { key, value: value!.subarray(0, kept), headers: { ...headers, ...cut(kept) } };
  }
  // What is left to be too large is the key or the headers. A compacted topic refuses a record with no key.
  yield {
    key: key?.subarray(0, SHORTEST_BYTES) ?? '',
    value: value?.subarray(0, SHORTEST_BYTES) ?? null,
    headers: { ...verdict, ...cut(SHORTEST_BYTES, `, ${SHORTEST_BYTES} of the key at most, and no headers`) },
  };
}

function byName(headers: Source['headers']): IHeaders {
  const values = new Map<string, (Buffer | null)[]>();
  for (const [name, value] of headers) (values.get(name) ?? values.set(name, []).get(name)!).push(value);
  // Mended, kafkajs writes a null value too.
  return Object.fromEntries(values) as IHeaders;
}
