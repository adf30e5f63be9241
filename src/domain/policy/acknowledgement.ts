import type { ErrorCode } from '../callback/attempt.js';
import type { Ack } from './policy.js';
import { excerpt } from '../text/quote.js';
import { type Found, jsonValue, MAX_XML_LENGTH, xmlValue } from './reply-values.js';

type Redact = (text: string) => string;

/**
 * Returns undefined if the reply is an acknowledgement, and otherwise why not, in words for support staff. Whatever the
 * explanation quotes from the reply goes through `redact` first.
 */
export function checkAcknowledgement(
  ack: Ack,
  status: number,
  text: string,
  redact: Redact = (quoted) => quoted,
): { error: ErrorCode; detail: string } | undefined {
  if (!(ack.status ? ack.status.includes(status) : status >= 200 && status < 300)) {
    const redirect = status >= 300 && status < 400 ? ', a redirect, which is never followed' : '';
    const needed = ack.status?.join(' or ') ?? 'a 2xx status';
    return { error: 'bad_status', detail: `${status}${redirect}; this policy needs ${needed}` };
  }
  if (ack.equals === undefined) return undefined;

  // trim() also removes a byte-order mark.
  const body = text.trim();
  const found = ack.json ? jsonValue(body, ack.json) : ack.xml ? xmlValue(body, ack.xml) : { text: body };
  if ('text' in found && isWord(found.text, ack.equals, ack.ignoreCase)) return undefined;
  return { error: 'not_acknowledged', detail: `${status}, but ${mismatch(ack, ack.equals, body, found, redact)}` };
}

function isWord(text: string, word: string, ignoreCase = false): boolean {
  const [given, needed] = [unquoted(text), unquoted(word)];
  return given === needed || (ignoreCase && given.toLowerCase() === needed.toLowerCase());
}

function unquoted(text: string): string {
  const trimmed = text.trim();
  return trimmed.length > 1 && trimmed.startsWith('"') && trimmed.endsWith('"') ? trimmed.slice(1, -1).trim() : trimmed;
}

const shown = (text: string): string => (text.trim() === '' ? 'empty' : `\`${excerpt(text.trim())}\``);

function mismatch({ json, xml }: Ack, word: string, body: string, found: Found, redact: Redact): string {
  const place = json ? shown(json) : xml ? shown(`<${xml}>`) : 'the body';
  if ('text' in found) return `${place} was ${shown(redact(found.text.trim()))}; this policy needs ${shown(word)}`;
  const format = json ? 'JSON' : 'XML';
  const what = {
    malformed:
      body === '' ? 'the body was empty' : `the body was not ${format} that can be read: ${shown(redact(body))}`,
    too_long: `the body was over the limit of ${MAX_XML_LENGTH} characters of XML`,
    absent: `the ${format} had no ${place}`,
    not_text: `${place} held more than one value`,
  }[found.missing];
  return `${what}; this policy needs ${shown(word)} at ${place}`;
}
