import type { EndpointChange, EndpointView, TenantChange, TenantView } from '../api/types.js';
import type { Values } from '../ui/forms/form.js';

// Converts a form's values to the body of a PUT or a PATCH. An empty field becomes `null`, which removes the setting.

type Auth = NonNullable<EndpointChange['auth']>;
type Signing = NonNullable<TenantChange['signing']>;

export const OPTIONAL_OAUTH_FIELDS = { scope: null, audience: null, resource: null };
/** Matches one secret. A key in PEM has many lines, and any other secret has one. */
const SECRET = /-----BEGIN [^]*?-----END [^-]*-----|\S.*/g;

/**
 * An empty list allows nothing, and no list allows everything. Both show as an empty field, so an empty list is kept as
 * it is.
 */
const listOf = (text: string | undefined, old?: string[] | null): string[] | null =>
  text?.split(/[\s,]+/).filter(Boolean) ?? (old?.length === 0 ? old : null);
const linesOf = (text = ''): string[] => text.split('\n').filter((line) => line.trim() !== '');
const numberOf = (text: string | undefined): number | null => (text === undefined ? null : Number(text));

function sharedChange(values: Values): TenantChange & EndpointChange {
  const scheme = values['signing.scheme'] as Signing['scheme'];
  const secrets = values['signing.secrets']?.match(SECRET) ?? [];
  return {
    policy: values.policy ?? null,
    ratePerSecond: numberOf(values.ratePerSecond),
    concurrency: numberOf(values.concurrency),
    signing: scheme ? { scheme, secrets, serial: values['signing.serial'] } : null,
  };
}

export function tenantChange(values: Values, old?: TenantView): TenantChange {
  return {
    ...sharedChange(values),
    allowHosts: listOf(values.allowHosts, old?.allowHosts),
    allowNetworks: listOf(values.allowNetworks),
  };
}

export function endpointChange(values: Values, old?: EndpointView): EndpointChange {
  const { 'tls.ca': ca = null, 'tls.cert': cert = null, 'tls.key': key = null } = values;
  return {
    ...sharedChange(values),
    url: values.url,
    types: listOf(values.types, old?.types),
    headers: headersChange(values.headers, old?.headers),
    auth: authChange(values),
    tls: (ca ?? cert ?? key) ? { ca, cert, key } : null,
  };
}

function authChange(values: Values): Auth | null {
  const given = Object.entries(values).filter(([name]) => name.startsWith('auth.'));
  const auth: Auth = Object.fromEntries(given.map(([name, value]) => [name.slice('auth.'.length), value]));
  if (!auth.type) return null;
  return auth.type === 'oauth2' ? { ...OPTIONAL_OAUTH_FIELDS, ...auth } : auth;
}

/** A PATCH keeps the headers that it does not name, so each one whose line is gone is named with `null`. */
function headersChange(text: string | undefined, old: EndpointView['headers'] = null): EndpointChange['headers'] {
  const written = linesOf(text).map((line, index): [string, string] => {
    const colon = line.indexOf(':');
    if (colon < 0) throw new Error(`Line ${index + 1} of the headers has no colon. Write it as Name: value.`);
    return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
  });
  if (written.length === 0) return null;
  const kept = new Set(written.map(([name]) => name.toLowerCase()));
  if (kept.size < written.length) throw new Error('A header is given twice. Keep one line for it.');
  const gone = Object.keys(old ?? {}).filter((name) => !kept.has(name.toLowerCase()));
  return { ...Object.fromEntries(gone.map((name) => [name, null])), ...Object.fromEntries(written) };
}
