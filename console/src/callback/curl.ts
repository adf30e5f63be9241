import type { CallbackView } from '../api/types.js';

type Sent = Pick<
  CallbackView,
  'method' | 'headers' | 'contentType' | 'body' | 'bodyBase64' | 'form' | 'webhookId' | 'roundAttempts'
>;

const FORM_TYPE = 'application/x-www-form-urlencoded';
/** A terminal acts on these control characters, or changes them, when they are pasted. */
const NOT_PASTEABLE = /[^\P{Cc}\n]/u;
/** Linux allows 128 KiB in one argument, and a character takes up to three bytes. */
const LONGEST_ARGUMENT = 40_000;

const quoted = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

export function encodedForm(form: NonNullable<Sent['form']>): string {
  const pairs = Object.entries(form).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return new URLSearchParams(pairs).toString();
}

/**
 * Returns the content type that the body is sent with unless a header says otherwise, or undefined if there is no body.
 */
export function defaultType({ form, method, body, bodyBase64 }: Sent): string | undefined {
  if (form) return method === 'GET' ? undefined : FORM_TYPE;
  return (body ?? bodyBase64) === null ? undefined : 'application/json';
}

/** Builds a POSIX shell command that sends the callback's bytes to `url`, with no signature and no credentials. */
export function curlOf(callback: Sent, url: string, now: number): string {
  const { method, form } = callback;
  const query = form && method === 'GET' ? encodedForm(form) : '';
  const [address = ''] = url.split('#');
  const target = query ? address + (address.includes('?') ? '&' : '?') + query : address;
  const text = form && method !== 'GET' ? encodedForm(form) : callback.body;
  const isInline = text !== null && text.length <= LONGEST_ARGUMENT && !NOT_PASTEABLE.test(text);
  const piped = isInline || text === null ? callback.bodyBase64 : base64Of(text);

  const lines = [
    `curl --include --globoff --path-as-is --request ${method} --url ${quoted(target)}`,
    // curl drops a header that is written with a colon and no value.
    ...headersOf(callback, now).map(([name, value]) => `--header ${quoted(value ? `${name}: ${value}` : `${name};`)}`),
  ];
  if (isInline) lines.push(`--data-raw ${quoted(text)}`);
  if (piped === null) return lines.join(' \\\n  ');
  return `printf %s ${quoted(piped)} | base64 --decode | ${[...lines, '--data-binary @-'].join(' \\\n  ')}`;
}

/** Of two headers with the same name the first is sent, as in the service. */
function headersOf(callback: Sent, now: number): [string, string][] {
  const candidates: [string, string | null | undefined][] = [
    ['webhook-id', callback.webhookId],
    ['webhook-timestamp', String(Math.floor(now / 1000))],
    ['callbackd-attempt', String(Math.max(1, callback.roundAttempts))],
    ['content-type', callback.contentType],
    ...Object.entries(callback.headers),
    ['content-type', defaultType(callback)],
    ['user-agent', 'callbackd'],
  ];
  const headers = new Map<string, [string, string]>();
  for (const [name, value] of candidates) {
    if (value != null && !headers.has(name.toLowerCase())) headers.set(name.toLowerCase(), [name, value]);
  }
  return [...headers.values()];
}

const base64Of = (text: string): string =>
  btoa(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(''));
