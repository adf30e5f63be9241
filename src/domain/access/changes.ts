import { isDeepStrictEqual } from 'node:util';
import { isCredentialHeader, MASK, maskUrl } from '../secrets/mask.js';

/** Each changed field, with its value before and after. A missing value is null. */
export type Changes = Record<string, { from: unknown; to: unknown }>;

const SECRET_FIELDS = new Set(['secret', 'secrets', 'password', 'token', 'clientSecret', 'key', 'privateKey']);
/** These may hold a buyer's data, which an erasure could not remove from the audit log. */
const PERSONAL_FIELDS = new Set(['reference', 'q', 'metadata', 'body', 'form', 'orderingKey']);

/**
 * Compares the fields of two objects. The values are compared as they are and masked afterwards, so a replaced secret
 * shows as a change from one mask to another. `mask` is for secrets that can't be told by the name of their field.
 */
export function changesBetween<T extends object>(
  before: T | undefined,
  after: T | undefined,
  mask: (value: T) => object = (value) => value,
): Changes {
  const [from, to] = [asJson(before), asJson(after)];
  const [shownFrom, shownTo] = [asJson(before && mask(before)), asJson(after && mask(after))];
  const changed = Object.keys({ ...from, ...to }).filter(
    (field) => !isDeepStrictEqual(from[field] ?? null, to[field] ?? null),
  );
  return Object.fromEntries(
    changed.map((field) => [field, { from: masked(field, shownFrom[field]), to: masked(field, shownTo[field]) }]),
  );
}

/** All that an entry keeps of one callback's URL, since the path and the query may name a buyer. */
export function originOnly(url: string | undefined): string | undefined {
  return url === undefined ? undefined : (URL.parse(url)?.origin ?? MASK);
}

/** Drops the fields that are undefined, at any depth. */
function asJson(value: object = {}): Record<string, unknown> {
  return JSON.parse(JSON.stringify(value)) as Record<string, unknown>;
}

function masked(field: string, value: unknown, isHeader = false): unknown {
  if (value === undefined || value === null) return null;
  if (Array.isArray(value)) return value.map((item) => masked(field, item, isHeader));
  if (isHeader ? isCredentialHeader(field) : SECRET_FIELDS.has(field) || PERSONAL_FIELDS.has(field)) return MASK;
  if (typeof value === 'string') return maskUrl(value);
  if (typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([name, it]) => [name, masked(name, it, field === 'headers')]));
}
