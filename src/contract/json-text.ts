// JSON.parse forgets how a value was written: 10.10, 9007199254740993, the order of keys. These functions find the
// original text. They validate nothing, so call them only with text that JSON.parse has accepted.

const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const opens = (code: number): boolean => code === 0x7b || code === 0x5b;
const closes = (code: number): boolean => code === 0x7d || code === 0x5d;

/** Returns the text of each item of an array, or of each `"name": value` of an object. */
export function itemsOf(json: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let start = 0;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) {
      at = closingQuote(json, at);
    } else if (opens(code)) {
      if (++depth === 1) start = at + 1;
    } else if (closes(code) ? --depth === 0 : code === COMMA && depth === 1) {
      const item = json.slice(start, at).trim();
      if (item !== '') items.push(item);
      start = at + 1;
    }
  }
  return items;
}

/** Returns the text of each value of an object, by name, in the order in which they were written. */
export function membersOf(json: string): Map<string, string> {
  const members = new Map<string, string>();
  for (const item of itemsOf(json)) {
    const end = closingQuote(item, 0);
    const written = item.slice(1, end);
    const name = written.includes('\\') ? (JSON.parse(`"${written}"`) as string) : written;
    members.set(name, item.slice(item.indexOf(':', end) + 1).trimStart());
  }
  return members;
}

function closingQuote(json: string, opening: number): number {
  for (let at = json.indexOf('"', opening + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let before = at - 1;
    while (json.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return json.length;
}
