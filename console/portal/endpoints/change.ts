import { ApiError } from '../../src/api/api-error.js';
import type { Values } from '../../src/ui/forms/form.js';
import type { EndpointView } from '../api/types.js';
import { t } from '../language/language.js';

export const AUTH_FIELDS = {
  basic: ['username', 'password'],
  bearer: ['token'],
  oauth2: ['tokenUrl', 'clientId', 'clientSecret', 'scope'],
} as const;
export type AuthType = keyof typeof AUTH_FIELDS;

/** The checkbox of an event type has this before the type in its name. */
export const TYPE_FIELD = 'type:';

export const invalidField = (field: string, detail: string): ApiError =>
  new ApiError(400, t.errors.invalid, [{ field, detail }]);

/** Turns the editor's fields into a PATCH of `old`, or into the PUT of a new endpoint. */
export function changeOf(values: Values, old?: EndpointView): object {
  return { url: values.url, types: typesOf(values), headers: headersOf(values.headers, old), auth: authOf(values) };
}

function typesOf(values: Values): string[] | null {
  if (values.everyType) return null;
  const ticked = Object.keys(values).flatMap((name) =>
    name.startsWith(TYPE_FIELD) ? name.slice(TYPE_FIELD.length) : [],
  );
  const types = [...ticked, ...(values.types?.split(/\s*[,，、\n]\s*/).filter(Boolean) ?? [])];
  if (types.length === 0) throw invalidField('types', t.form.chooseAType);
  return [...new Set(types)];
}

/** Holds only what has changed, so that the mask of a credential that a move drops is not written back. */
function headersOf(text = '', old?: EndpointView): Record<string, string | null> {
  const written = new Map<string, [name: string, value: string]>();
  for (const [index, line] of text.split('\n').entries()) {
    const [, name, value = ''] = /^\s*([^\s:：]+)\s*[:：](.*)$/s.exec(line) ?? [];
    if (name) written.set(name.toLowerCase(), [name, value.trim()]);
    else if (line.trim()) throw invalidField('headers', t.form.badHeader(index + 1));
  }
  const before = old?.headers ?? {};
  const removed = Object.keys(before).filter((name) => !written.has(name.toLowerCase()));
  const changed = [...written.values()].filter(([name, value]) => before[name] !== value);
  return { ...Object.fromEntries(removed.map((name) => [name, null])), ...Object.fromEntries(changed) };
}

/** A secret that is left empty is left out, which keeps the stored one. */
function authOf(values: Values): object | null | undefined {
  const type = values.auth as AuthType | 'none' | 'platform';
  if (type === 'none') return null;
  if (type === 'platform') return undefined;
  const fields = AUTH_FIELDS[type].map((name) => [
    name,
    values[`auth.${name}`] ?? (name === 'scope' ? null : undefined),
  ]);
  return { type, ...Object.fromEntries(fields) };
}
