import { Problem } from '../problem.js';
import { hasMoreValuesThan } from './json-outline.js';

/** Several times what the largest settings hold. A schema builds an error for each wrong value, which is slow. */
const MOST_VALUES = 10_000;

/** What a body says. An empty one stands for `{}`. */
export function parseJsonBody(bytes: Buffer): unknown {
  if (hasMoreValuesThan(bytes, MOST_VALUES)) {
    throw new Problem(413, `The body has more than ${MOST_VALUES} values; /openapi.json shows what the route takes`);
  }
  const text = new TextDecoder().decode(bytes).trim();
  try {
    return text === '' ? {} : JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the text, which may hold a secret.
    const where = /at position \d+/.exec(String(error));
    throw new Problem(400, `The body is not JSON${where ? `: it goes wrong ${where[0]}` : ''}`);
  }
}
