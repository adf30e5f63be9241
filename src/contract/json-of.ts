const MAX_DEPTH = 100;

/**
 * Works like JSON.stringify, but a bigint keeps its digits and bytes become base64. Throws on a cycle, a Map or a Set.
 */
export function jsonOf(value: unknown, depth = 0): string {
  if (depth > MAX_DEPTH) throw new RangeError('too deep');
  if (typeof value === 'bigint') return String(value);
  if (value instanceof Uint8Array) return `"${Buffer.from(value).toString('base64')}"`;
  if (typeof value !== 'object' || value === null || 'toJSON' in value) return JSON.stringify(value) ?? 'null';
  if (Array.isArray(value)) return `[${Array.from(value, (item) => jsonOf(item, depth + 1)).join()}]`;
  if (Symbol.iterator in value) throw new TypeError('JSON has no Map or Set');
  const members = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${members.map(([name, item]) => `${JSON.stringify(name)}:${jsonOf(item, depth + 1)}`).join()}}`;
}
