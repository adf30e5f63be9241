// JSON.parse can allocate 60 times a text's size and block the event loop for seconds. These functions check a body's
// limits first, by scanning its punctuation without allocating its values. They do not check that it is valid JSON.

const [QUOTE, BACKSLASH, COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');
const SPACE = new Set<number | undefined>(Buffer.from(' \t\r\n'));
const BYTE_ORDER_MARK = Buffer.from('\uFEFF');

/** Calls `visit` for each comma, bracket and brace outside a string, with the depth after it, until it returns false. */
function walk(json: Buffer, visit: (at: number, depth: number) => boolean): void {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      inString = !inString;
    } else if (inString) {
      if (byte === BACKSLASH) at++;
    } else {
      if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) depth++;
      else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) depth--;
      else if (byte !== COMMA) continue;
      if (!visit(at, depth)) return;
    }
  }
}

/** Counts the values inside arrays and objects, at any depth. An empty array or object counts as holding one. */
export function hasMoreValuesThan(json: Buffer, limit: number): boolean {
  let values = 0;
  walk(json, (at) => json[at] === CLOSE_ARRAY || json[at] === CLOSE_OBJECT || ++values <= limit);
  return values > limit;
}

/** The bytes of each item of an array, as they were written. It stops reading at the item after `limit`. */
export function splitArray(body: Buffer, limit: number): Buffer[] | 'no_array' | 'too_many' | 'malformed' {
  const hasMark = body.subarray(0, BYTE_ORDER_MARK.length).equals(BYTE_ORDER_MARK);
  const json = trimmed(hasMark ? body.subarray(BYTE_ORDER_MARK.length) : body);
  if (json[0] !== OPEN_ARRAY) return 'no_array';

  const items: Buffer[] = [];
  let start = 1;
  walk(json, (at, depth) => {
    if (depth > 1 || (depth === 1 && json[at] !== COMMA)) return true;
    items.push(trimmed(json.subarray(start, at)));
    start = at + 1;
    return depth === 1 && items.length <= limit;
  });
  if (items.length > limit) return 'too_many';
  if (start !== json.length || json.at(-1) !== CLOSE_ARRAY) return 'malformed';
  if (items.every((item) => item.length > 0)) return items;
  return items.length === 1 ? [] : 'malformed';
}

function trimmed(bytes: Buffer): Buffer {
  let [start, end] = [0, bytes.length];
  while (start < end && SPACE.has(bytes[start])) start++;
  while (start < end && SPACE.has(bytes[end - 1])) end--;
  return bytes.subarray(start, end);
}
