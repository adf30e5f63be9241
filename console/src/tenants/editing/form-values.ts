import { isCredentialHeader, MASK } from '../../../../src/domain/secrets/mask.js';
import type { EndpointView, SecretView, TenantView } from '../../api/types.js';
import { fieldLabel } from '../../format/field-errors.js';
import type { Values } from '../../ui/forms/form.js';
import { secretsIn, visibleUrl } from './url-secrets.js';

// How stored settings appear in the editor: texts in fields, and secrets in rows.

export type Settings = Partial<TenantView & EndpointView>;

export interface SecretRow extends SecretView {
  /** The name of the control that replaces it. Unlike `field`, it differs among the secrets of one URL. */
  name: string;
  label: string;
}

/** The text that each field starts with. It has no secret and no mask. */
export function textsOf({ signing, auth, tls, url, headers, ...settings }: Settings): Values {
  const authTexts = Object.entries<string>(auth ?? {}).filter(([, text]) => text !== MASK);
  const lines = plainHeadersOf({ headers }).map(([name, value]) => `${name}: ${value}`);
  const texts = {
    policy: settings.policy,
    ratePerSecond: settings.ratePerSecond?.toString(),
    concurrency: settings.concurrency?.toString(),
    allowHosts: settings.allowHosts?.join(', '),
    allowNetworks: settings.allowNetworks?.join(', '),
    types: settings.types?.join(', '),
    url: url && visibleUrl(url),
    headers: lines.join('\n'),
    'signing.scheme': signing?.scheme,
    'signing.serial': signing?.serial,
    ...Object.fromEntries(
      authTexts.map(([name, text]) => [`auth.${name}`, name === 'tokenUrl' ? visibleUrl(text) : text]),
    ),
    'tls.ca': tls?.ca,
    'tls.cert': tls?.cert,
  };
  return Object.fromEntries(
    Object.entries(texts).flatMap(([name, text]) => (text?.trim() ? [[name, text.trim()]] : [])),
  );
}

export function plainHeadersOf({ headers }: Settings): [string, string][] {
  return Object.entries(headers ?? {}).filter(([name]) => !isCredentialHeader(name));
}

export function maskedUrlOf({ url, auth }: Settings, field: string): string | undefined {
  if (field === 'url') return url;
  return field === 'auth.tokenUrl' && auth?.type === 'oauth2' ? auth.tokenUrl : undefined;
}

/** The secrets in `field`, or in the fields below it. Without it, all of them. */
export function secretRowsOf(settings: Settings, field?: string): SecretRow[] {
  const { secrets = [] } = settings;
  const rows = secrets.map((secret) => {
    const url = maskedUrlOf(settings, secret.field);
    if (url === undefined) return { ...secret, name: secret.field, label: fieldLabel(secret.field) };
    const index = secrets.filter((other) => other.field === secret.field).indexOf(secret);
    const label = `${secretsIn(url)[index]?.parameter ?? 'Password'} in the ${fieldLabel(secret.field)}`;
    return { ...secret, name: `${secret.field}.${index}`, label };
  });
  return rows.filter((row) => field === undefined || `${row.field}.`.startsWith(`${field}.`));
}

/** The name of the hidden control that says whether a row's secret is to be replaced or removed. */
export const fateName = (name: string): string => `fate:${name}`;

/** Names the fields whose texts or secrets differ. */
export function differingFields(before: Settings, after: Settings): string[] {
  const [from, to] = [before, after].map((settings) => {
    const texts = { ...textsOf(settings) };
    for (const { field, fingerprint } of settings.secrets ?? []) {
      const name = field.replace(/^(signing\.secrets|headers)\..*/, '$1');
      texts[name] = `${texts[name]} ${field} ${fingerprint}`;
    }
    return texts;
  }) as [Values, Values];
  return Object.keys({ ...from, ...to }).filter((name) => from[name] !== to[name]);
}
