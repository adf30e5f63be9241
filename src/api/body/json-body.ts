import { Problem } from '../problem.js';
import { hasMoreValuesThan } from './json-scanner.js';

/** Bounds the time that validation takes, as it builds an error for each wrong value. Real bodies hold far fewer. */
const MAX_VALUES = 10_000;

/** Parses a body, or throws a problem. An empty body is parsed as `{}`. */
export function parseJsonBody(bytes: Buffer, maxValues = MAX_VALUES): unknown {
  if (hasMoreValuesThan(bytes, maxValues)) {
    throw new Problem(413, `The body has more than ${maxValues} values; /openapi.json shows what the route takes`);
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
