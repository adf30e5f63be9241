import { StringDecoder } from 'node:string_decoder';
import { brotliDecompressSync, constants, unzipSync } from 'node:zlib';
import { judge } from '../callback/acknowledgement.js';
import type { AttemptResult } from '../callback/attempt.js';
import type { Ack } from '../callback/policy.js';
import { retryAfterMs } from '../callback/retry-after.js';
import type { Answer } from './exchange.js';
import { Failure } from './failure.js';
import { withoutCredentials } from './redact.js';

const KEPT_BYTES = 2048;
const MAX_JUDGED_BYTES = 1024 * 1024;
const MAX_UNJUDGED_BYTES = 64 * 1024;
/** Deflate expands at most 1,032 times, so this much input stays below `MAX_JUDGED_BYTES`. */
const SAFE_PACKED_BYTES = 1000;

/** How much of a reply is worth reading. */
export function maxReplyBytes(ack: Ack): number {
  return ack.equals === undefined ? MAX_UNJUDGED_BYTES : MAX_JUDGED_BYTES;
}

/** `sent` is the request's headers. Under a status rule the status decides, whatever becomes of the body. */
export function resultOf(answer: Answer, ack: Ack, sent: string[]): AttemptResult {
  const { statusCode } = answer;
  if (statusCode === 0 && answer.failure) return answer.failure.result();

  const { text, failure = answer.failure } = bodyOf(answer);
  const shown = withoutCredentials(text, sent);
  const reply = { statusCode, response: firstBytes(shown) };
  let verdict = judge(ack, statusCode, text);
  // The verdict quotes the reply.
  if (verdict && shown !== text) verdict = judge(ack, statusCode, shown) ?? verdict;

  if (failure && ack.equals !== undefined && verdict?.error !== 'bad_status') {
    return { kind: 'refused', reply, error: failure.error ?? 'bad_reply', detail: failure.message };
  }
  if (!verdict) return { kind: 'acknowledged', reply };
  const retryAfter = statusCode === 429 || statusCode === 503 ? headerOf(answer, 'retry-after') : undefined;
  const wait = retryAfter === undefined ? undefined : retryAfterMs(retryAfter, Date.now());
  return { kind: 'refused', reply, ...verdict, retryAfterMs: wait };
}

/** The body as text. One that is not what its `Content-Encoding` says is taken as it is. */
export function bodyOf(answer: Answer): { text: string; failure?: Failure } {
  const { chunks } = answer;
  if (chunks.length === 0) return { text: '' };
  const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
  const encoding = headerOf(answer, 'content-encoding')?.trim().toLowerCase();
  if (encoding === undefined) return { text: bytes.toString() };

  const maxOutputLength = MAX_JUDGED_BYTES;
  const unzip = (packed: Buffer): Buffer => unzipSync(packed, { maxOutputLength, finishFlush: constants.Z_SYNC_FLUSH });
  try {
    return { text: (encoding === 'br' ? brotliDecompressSync(bytes, { maxOutputLength }) : unzip(bytes)).toString() };
  } catch (error) {
    if (!(error instanceof RangeError)) return { text: bytes.toString() };
    return {
      text: encoding === 'br' ? '' : unzip(bytes.subarray(0, SAFE_PACKED_BYTES)).toString(),
      failure: new Failure('bad_reply', `the reply is over ${maxOutputLength / 1024} KiB once decoded`),
    };
  }
}

function headerOf({ headers }: Answer, name: string): string | undefined {
  for (let index = 0; index < headers.length; index += 2) {
    const key = headers[index] as Buffer;
    if (key.length === name.length && key.toString().toLowerCase() === name) return headers[index + 1]?.toString();
  }
  return undefined;
}

/** Leaves out a character that the limit would cut. */
function firstBytes(text: string): string {
  if (text.length * 3 <= KEPT_BYTES) return text;
  return new StringDecoder().write(Buffer.from(text.slice(0, KEPT_BYTES)).subarray(0, KEPT_BYTES));
}
