import { StringDecoder } from 'node:string_decoder';
import { checkAcknowledgement } from '../../domain/policy/acknowledgement.js';
import type { AttemptResult, Reply } from '../../domain/callback/attempt.js';
import { maskUrl } from '../../domain/secrets/mask.js';
import type { Ack } from '../../domain/policy/policy.js';
import { retryAfterMs } from '../../domain/policy/retry-after.js';
import type { RawReply } from '../exchange.js';
import { redacted } from './redact.js';
import { MAX_DECODED_BYTES, textOf } from './text.js';

const KEPT_BYTES = 2048;
const MAX_UNCHECKED_BYTES = 64 * 1024;
const NO_MEMORY = 'too many large replies were being read at once to keep all of this one';

/** How much of a reply is worth reading. */
export function maxReplyBytes(ack: Ack): number {
  return ack.equals === undefined ? MAX_UNCHECKED_BYTES : MAX_DECODED_BYTES;
}

/**
 * Turns a raw reply into an attempt's result, with `secrets` masked in all that is stored. If the acknowledgement rule
 * looks only at the status, a broken body does not matter.
 */
export function resultOf(raw: RawReply, ack: Ack, secrets: string[]): AttemptResult {
  const { statusCode, fields } = raw;
  if (statusCode === 0 && raw.failure) return raw.failure.result();

  const { text, failure = raw.failure } = textOf(raw);
  const forStorage = (whole: string): string => firstBytes(redacted(whole, secrets, KEPT_BYTES));
  const reply: Reply = { statusCode, response: forStorage(text) };
  if (statusCode >= 300 && statusCode < 400 && fields.location) {
    reply.location = forStorage(maskUrl(Buffer.from(fields.location, 'latin1').toString()));
  }
  const refusal = checkAcknowledgement(ack, statusCode, text, forStorage);

  if (ack.equals !== undefined && refusal?.error !== 'bad_status') {
    if (failure) return { kind: 'refused', reply, error: failure.error ?? 'bad_reply', detail: failure.message };
    if (raw.isTruncated) return { kind: 'interrupted', detail: NO_MEMORY };
  }
  if (!refusal) return { kind: 'acknowledged', reply };
  const wait = statusCode === 429 || statusCode === 503 ? retryAfterMs(fields['retry-after'], Date.now()) : undefined;
  return { kind: 'refused', reply, ...refusal, retryAfterMs: wait };
}

/** Cuts a text to `KEPT_BYTES`, and leaves out a character that the limit would split. */
function firstBytes(text: string): string {
  if (text.length * 3 <= KEPT_BYTES) return text;
  return new StringDecoder().write(Buffer.from(text).subarray(0, KEPT_BYTES));
}
