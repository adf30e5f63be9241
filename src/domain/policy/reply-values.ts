import { XMLParser } from 'fast-xml-parser';

/** The text that a reply has where the acknowledgement word should be, or the reason why it has none. */
export type Found = { text: string } | { missing: 'malformed' | 'too_long' | 'absent' | 'not_text' };

const isBranch = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** Finds the value at a JSON pointer (RFC 6901). */
export function jsonValue(reply: string, pointer: string): Found {
  let value: unknown;
  try {
    value = JSON.parse(reply);
  } catch {
    return { missing: 'malformed' };
  }
  for (const token of pointer.split('/').slice(1)) {
    const name = token.replaceAll('~1', '/').replaceAll('~0', '~');
    if (!isBranch(value) || !Object.prototype.propertyIsEnumerable.call(value, name)) return { missing: 'absent' };
    value = value[name];
  }
  return isBranch(value) ? { missing: 'not_text' } : { text: String(value) };
}

/** Parsing a megabyte of small elements would hold up every other callback for a second. */
export const MAX_XML_LENGTH = 65_536;

const xmlParser = new XMLParser({
  parseTagValue: false,
  trimValues: false,
  removeNSPrefix: true,
  ignoreDeclaration: true,
  ignorePiTags: true,
  htmlEntities: true,
});

/** Finds the text of the element with that name that is nearest to the root. Namespace prefixes are ignored. */
export function xmlValue(reply: string, element: string): Found {
  // A reply that defines entities is refused, because it could expand without bound as it is parsed.
  if (!reply.startsWith('<') || /<!ENTITY/i.test(reply)) return { missing: 'malformed' };
  if (reply.length > MAX_XML_LENGTH) return { missing: 'too_long' };
  const branches: unknown[] = [];
  try {
    branches.push(xmlParser.parse(reply, true));
  } catch {
    return { missing: 'malformed' };
  }
  const name = element.slice(element.indexOf(':') + 1);
  for (const branch of branches) {
    if (!isBranch(branch)) continue;
    if (Object.hasOwn(branch, name)) {
      const value = branch[name];
      return typeof value === 'string' ? { text: value } : { missing: 'not_text' };
    }
    for (const child of Object.values(branch)) branches.push(child);
  }
  return { missing: 'absent' };
}
