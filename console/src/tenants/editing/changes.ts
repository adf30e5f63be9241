import { MASK } from '../../../../src/domain/secrets/mask.js';
import type { EndpointChange, TenantChange } from '../../api/types.js';
import { invalidFields } from '../../format/field-errors.js';
import type { Values } from '../../ui/forms/form.js';
import { fateName, maskedUrlOf, plainHeadersOf, secretRowsOf, type Settings, textsOf } from './form-values.js';
import { composeUrl } from './url-secrets.js';

// Turns the editor's values into the body of a PATCH. It names only what was changed since the editor was opened, so
// that it leaves a colleague's changes alone. An emptied field becomes `null`, which removes the setting.

export type Change = TenantChange & EndpointChange;
type Fields = Record<string, unknown>;

export const NEW_SIGNING_SECRET = 'signing.secrets.new';
const AUTH_TEXTS = ['username', 'clientId', 'scope', 'audience', 'resource'];
const AUTH_SECRETS = ['username', 'password', 'token', 'clientSecret'];

const listOf = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
const refusal = (field: string, detail: string): Error => invalidFields({ field, detail });

/** Leaves out the fields that are undefined, and is undefined itself if none is left. */
function given(fields: Fields): Fields | undefined {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** What a person has done to the settings that the editor was opened with. */
export class Edit {
  private readonly texts: Values;

  constructor(
    private readonly values: Values,
    private readonly opened: Settings,
  ) {
    this.texts = textsOf(opened);
  }

  /** `current` is what is stored now. A list of signing secrets is sent whole, so it is built from that. */
  change(current = this.opened): Change {
    const fields = {
      policy: this.text('policy'),
      ratePerSecond: this.read('ratePerSecond', Number),
      concurrency: this.read('concurrency', Number),
      allowHosts: this.read('allowHosts', listOf),
      allowNetworks: this.read('allowNetworks', listOf),
      types: this.read('types', listOf),
      url: this.url('url'),
      signing: this.signing(current),
      auth: this.auth(),
      headers: this.headers(),
      tls: this.tls(),
    };
    return given(fields) ?? {};
  }

  /** The service names a signing secret by its place in the list that was sent. This names the control that holds it. */
  controlOf(field: string, current = this.opened): string {
    const index = /^signing\.secrets\.(\d+)$/.exec(field)?.[1];
    return (index && this.signingSecrets(current)[Number(index)]?.name) ?? field;
  }

  /** Undefined if the field is as it was, and null if it has been emptied. */
  private text(name: string): string | null | undefined {
    const text = this.values[name]?.replaceAll('\r\n', '\n');
    return text === this.texts[name] ? undefined : (text ?? null);
  }

  private read<Value>(name: string, parse: (text: string) => Value): Value | null | undefined {
    const text = this.text(name);
    return typeof text === 'string' ? parse(text) : text;
  }

  /** Undefined if the stored secret is kept, and null if it is removed. */
  private secret(name: string): string | null | undefined {
    const fate = this.values[fateName(name)];
    return fate === 'remove' ? null : (this.values[name] ?? (fate === 'replace' ? '' : undefined));
  }

  private url(field: string, masked = maskedUrlOf(this.opened, field)): string | undefined {
    const typed = this.values[field] ?? '';
    const rows = secretRowsOf(this.opened, field);
    const secrets = rows.map(({ name }) => this.secret(name));
    if (this.text(field) === undefined && secrets.every((secret) => secret === undefined)) return undefined;
    if (!masked) return typed;
    const url = composeUrl(
      masked,
      typed,
      secrets.map((secret) => (secret === undefined ? MASK : secret)),
    );
    if (
      url.includes(MASK) &&
      !typed.includes(MASK) &&
      URL.canParse(url) &&
      new URL(url).origin !== new URL(masked).origin
    ) {
      throw refusal(
        field,
        'is at another host, to which its stored secrets do not follow; replace or remove each of them',
      );
    }
    return url;
  }

  private signing(current: Settings): Fields | null | undefined {
    const scheme = this.text('signing.scheme');
    if (this.values['signing.scheme'] === undefined) return scheme === null ? null : undefined;
    const names = [NEW_SIGNING_SECRET, ...secretRowsOf(this.opened, 'signing').map(({ name }) => name)];
    const isTouched = names.some((name) => this.secret(name) !== undefined);
    const secrets = isTouched ? this.signingSecrets(current).map(({ secret }) => secret) : undefined;
    if (secrets?.length === 0) throw refusal('signing.scheme', 'needs a secret; keep or add one, or choose “Not set”');
    return given({ scheme, secrets, serial: this.text('signing.serial') });
  }

  private signingSecrets(current: Settings): { name: string; secret: string | { fingerprint: string } }[] {
    const opened = secretRowsOf(this.opened, 'signing');
    const stored = secretRowsOf(current, 'signing');
    const added = this.values[NEW_SIGNING_SECRET];
    // A replacement is sent even if the secret that it replaces has gone meanwhile.
    const gone = opened.filter(({ fingerprint }) => !stored.some((row) => row.fingerprint === fingerprint));
    return [
      ...(added === undefined ? [] : [{ name: NEW_SIGNING_SECRET, secret: added }]),
      ...gone.flatMap(({ name }) => (this.secret(name) ? { name, secret: this.secret(name)! } : [])),
      ...stored.flatMap(({ fingerprint }, index) => {
        // Without the encryption key there are no fingerprints, and only a secret's place tells it from the others.
        const row = fingerprint === null ? opened[index] : opened.find((each) => each.fingerprint === fingerprint);
        const secret = row && this.secret(row.name);
        const kept = fingerprint === null ? MASK : { fingerprint };
        return secret === null ? [] : { name: row?.name ?? 'signing.scheme', secret: secret ?? kept };
      }),
    ];
  }

  private auth(): Fields | null | undefined {
    const type = this.values['auth.type'];
    if (type === undefined) return this.opened.auth ? null : undefined;
    if (type !== this.opened.auth?.type) {
      const typed = Object.entries(this.values).filter(([name]) => name.startsWith('auth.'));
      const fields = Object.fromEntries(typed.map(([name, value]) => [name.slice('auth.'.length), value]));
      return type === 'basic' ? { password: '', ...fields } : fields;
    }
    const secrets = AUTH_SECRETS.filter((name) => secretRowsOf(this.opened, `auth.${name}`).length > 0);
    const changed = given({
      ...Object.fromEntries(AUTH_TEXTS.map((name) => [name, this.text(`auth.${name}`)])),
      ...Object.fromEntries(secrets.map((name) => [name, this.secret(`auth.${name}`)])),
      tokenUrl: this.url('auth.tokenUrl'),
    });
    // None of these types works without its secret.
    if (secrets.some((name) => changed?.[name] === null)) return null;
    return changed && { type, ...changed };
  }

  private headers(): Fields | undefined {
    const lines = (this.values.headers ?? '').split('\n').filter((line) => line.trim() !== '');
    const written = lines.map((line, index): [string, string] => {
      const colon = line.indexOf(':');
      if (colon < 0) throw refusal('headers', `has no colon in line ${index + 1}; write Name: value`);
      return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
    });
    const names = new Set(written.map(([name]) => name.toLowerCase()));
    if (names.size < written.length) throw refusal('headers', 'has one name twice; keep one line for it');

    const old = new Map(plainHeadersOf(this.opened));
    const stored = [
      ...[...old.keys()].map((name) => [name, null] as const),
      ...secretRowsOf(this.opened, 'headers').map(
        ({ name }) => [name.slice('headers.'.length), this.secret(name)] as const,
      ),
    ];
    return given({
      ...Object.fromEntries(stored.filter(([name]) => !names.has(name.toLowerCase()))),
      ...Object.fromEntries(written.filter(([name, value]) => old.get(name) !== value)),
    });
  }

  /** A certificate is of no use without its key, so it is removed with it. */
  private tls(): Fields | undefined {
    const key = this.secret('tls.key');
    return given({ ca: this.text('tls.ca'), cert: key === null ? null : this.text('tls.cert'), key });
  }
}
