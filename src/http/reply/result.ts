import { StringDecoder } from 'node:string_decoder';
import { checkAcknowledgement } from '../../domain/policy/acknowledgement.js';
import type { AttemptResult, Reply } from '../../domain/callback/attempt.js';
import { maskUrl } from '../../domain/secrets/mask.js';
import type { Ack } from '../../domain/policy/policy.js';
import { retryAfterMs } from '../../domain/policy/retry-after.js';
import type { Answer } from '../exchange.js';
import { redacted } from './redact.js';
import { MAX_DECODED_BYTES, textOf } from './text.js';

const KEPT_BYTES = 2048;
const MAX_UNJUDGED_BYTES = 64 * 1024;
const NO_MEMORY = 'too many large replies were being read at once to keep all of this one';

/** How much of a reply is worth reading. */
export function maxReplyBytes(ack: Ack): number {
  return ack.equals === undefined ? MAX_UNJUDGED_BYTES : MAX_DECODED_BYTES;
}

/** `secrets` are masked in all that is kept. Under a status rule the status decides, whatever becomes of the body. */
export function resultOf(answer: Answer, ack: Ack, secrets: string[]): AttemptResult {
  const { statusCode, fields } = answer;
  if (statusCode === 0 && answer.failure) return answer.failure.result();

  const { text, failure = answer.failure } = textOf(answer);
  const fitToKeep = (whole: string): string => firstBytes(redacted(whole, secrets, KEPT_BYTES));
  const reply: Reply = { statusCode, response: fitToKeep(text) };
  if (statusCode >= 300 && statusCode < 400 && fields.location) {
    reply.location = fitToKeep(maskUrl(Buffer.from(fields.location, 'latin1').toString()));
  }
  const verdict = checkAcknowledgement(ack, statusCode, text, fitToKeep);

  if (ack.equals !== undefined && verdict?.error !== 'bad_status') {
    if (failure) return { kind: 'refused', reply, error: failure.error ?? 'bad_reply', detail: failure.message };
    if (answer.isCutShort) return { kind: 'interrupted', detail: NO_MEMORY };
  }
  if (!verdict) return { kind: 'acknowledged', reply };
  const wait = statusCode === 429 || statusCode === 503 ? retryAfterMs(fields['retry-after'], Date.now()) : undefined;
  return { kind: 'refused', reply, ...verdict, retryAfterMs: wait };
}

/** Leaves out a character that the limit would cut. */
function firstBytes(text: string): string {
  if (text.length * 3 <= KEPT_BYTES) return text;
  return new StringDecoder().write(Buffer.from(text).subarray(0, KEPT_BYTES));
}
