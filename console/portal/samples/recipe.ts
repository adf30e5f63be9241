import type { Receiving } from '../api/types.js';

/** The ways of verifying that need different code. `standard-webhooks` has one for a secret and one for a public key. */
export type Verification = 'standard-hmac' | 'standard-ed25519' | 'stripe' | 'github' | 'wechatpay-v3';

/** The reply that a policy counts as an acknowledgement. */
export interface Answer {
  status: number;
  contentType: string;
  body: string;
}

/** All that a sample depends on. It holds no secret: a sample reads those from its environment. */
export interface Recipe {
  /** Undefined if callbacks are not signed. */
  verification?: Verification;
  /** The comment that says what belongs in `WEBHOOK_KEYS`. */
  keysNote: string;
  answer: Answer;
}

export function recipeOf({ signing, ack }: Pick<Receiving, 'signing' | 'ack'>): Recipe {
  const isAsymmetric = Boolean(signing?.publicKeys.length);
  const standard = isAsymmetric ? 'standard-ed25519' : 'standard-hmac';
  return {
    verification: signing?.scheme === 'standard-webhooks' ? standard : signing?.scheme,
    keysNote: `Set WEBHOOK_KEYS to your ${isAsymmetric ? 'public key' : 'signing secret'}. During a rotation, give both, with a comma between.`,
    answer: answerOf(ack),
  };
}

function answerOf({ status = [200], equals, json, xml }: Receiving['ack']): Answer {
  // A 204 can't carry the word.
  const code = status.find((each) => equals === undefined || each !== 204) ?? 200;
  if (equals === undefined) return { status: code, contentType: 'text/plain', body: '' };
  if (json) return { status: code, contentType: 'application/json', body: JSON.stringify(nested(json, equals)) };
  if (!xml) return { status: code, contentType: 'text/plain; charset=utf-8', body: equals };
  const text = equals.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return { status: code, contentType: 'text/xml; charset=utf-8', body: `<xml><${xml}>${text}</${xml}></xml>` };
}

/** Builds the smallest value that has `word` at a JSON pointer. */
function nested(pointer: string, word: string): unknown {
  const names = pointer.split('/').slice(1);
  return names.reduceRight<unknown>(
    (value, name) => ({ [name.replaceAll('~1', '/').replaceAll('~0', '~')]: value }),
    word,
  );
}

export const TOLERANCE_NOTE = 'An old timestamp means that someone is replaying a request that they recorded.';
export const RAW_BODY_NOTE =
  'Verify the bytes as they came. JSON that is parsed and written again has another signature.';
export const HANDLE_NOTE = 'Save the event here. It can arrive more than once, always with the same webhook-id.';
export const ANSWER_NOTE = 'This answer counts as received. After any other, the callback is sent again.';

/** Joins the parts of a program that apply, with an empty line between them. */
export const program = (...parts: (string | false | undefined)[]): string => `${parts.filter(Boolean).join('\n\n')}\n`;
