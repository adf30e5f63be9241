import { maskText } from '../secrets/mask.js';

const SHOWN_LENGTH = 80;
/** A password that starts within the shown part is recognized only by what follows it, so more is read than shown. */
const READ_LENGTH = 1000;

/** Masks, shortens and escapes untrusted text, so that it can be stored and shown on one line of a message. */
export function excerpt(untrusted: string): string {
  const text = maskText(untrusted.slice(0, READ_LENGTH));
  const start = text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text;
  return start.replaceAll(/[\p{Cc}\p{Cs}\p{Cf}\u2028\u2029]/gu, escape);
}

function escape(character: string): string {
  const escaped = JSON.stringify(character).slice(1, -1);
  return escaped === character ? `\\u${character.codePointAt(0)?.toString(16).padStart(4, '0')}` : escaped;
}

/**
 * Formats a value for a message. The contents of an array or an object are left out, since they may be large or secret.
 */
export function quote(value: unknown): string {
  if (typeof value === 'string') return `"${excerpt(value)}"`;
  if (Array.isArray(value)) return '[…]';
  return typeof value === 'object' && value !== null ? '{…}' : String(value);
}
