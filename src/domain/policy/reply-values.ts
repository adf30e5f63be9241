import { XMLParser } from 'fast-xml-parser';

/** Where a reply should hold its word: the text there, or why there is none. */
export type Found = { text: string } | { lack: 'malformed' | 'too_long' | 'absent' | 'not_text' };

const isBranch = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** The value at an RFC 6901 pointer. */
export function jsonValue(reply: string, pointer: string): Found {
  let value: unknown;
  try {
    value = JSON.parse(reply);
  } catch {
    return { lack: 'malformed' };
  }
  for (const token of pointer.split('/').slice(1)) {
    const name = token.replaceAll('~1', '/').replaceAll('~0', '~');
    if (!isBranch(value) || !Object.prototype.propertyIsEnumerable.call(value, name)) return { lack: 'absent' };
    value = value[name];
  }
  return isBranch(value) ? { lack: 'not_text' } : { text: String(value) };
}

/** A megabyte of small elements would hold up every other callback for a second. */
export const MAX_XML_LENGTH = 65_536;

const xmlParser = new XMLParser({
  parseTagValue: false,
  trimValues: false,
  removeNSPrefix: true,
  ignoreDeclaration: true,
  ignorePiTags: true,
  htmlEntities: true,
});

/** The text of the element of that name that is nearest to the root. Namespace prefixes don't count. */
export function xmlValue(reply: string, element: string): Found {
  // Only a reply that defines entities can grow as it is parsed.
  if (!reply.startsWith('<') || /<!ENTITY/i.test(reply)) return { lack: 'malformed' };
  if (reply.length > MAX_XML_LENGTH) return { lack: 'too_long' };
  const branches: unknown[] = [];
  try {
    branches.push(xmlParser.parse(reply, true));
  } catch {
    return { lack: 'malformed' };
  }
  const name = element.slice(element.indexOf(':') + 1);
  for (const branch of branches) {
    if (!isBranch(branch)) continue;
    if (Object.hasOwn(branch, name)) {
      const value = branch[name];
      return typeof value === 'string' ? { text: value } : { lack: 'not_text' };
    }
    for (const child of Object.values(branch)) branches.push(child);
  }
  return { lack: 'absent' };
}
