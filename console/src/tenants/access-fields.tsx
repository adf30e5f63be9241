import { useState } from 'react';
import type { EndpointView } from '../api/types.js';
import { Input, Select, TextArea } from '../ui/forms/field.js';
import { OPTIONAL_OAUTH_FIELDS } from './changes.js';
import { AUTH_NAMES } from './facts.js';

const AUTH_FIELDS: Partial<Record<string, Record<string, string>>> = {
  basic: { username: 'User', password: 'Password' },
  bearer: { token: 'Token' },
  oauth2: {
    tokenUrl: 'Token URL',
    scope: 'Scope',
    clientId: 'Client id',
    clientSecret: 'Client secret',
    audience: 'Audience',
    resource: 'Resource',
  },
};
const SECRETS = ['password', 'token', 'clientSecret'];
/** Without `new-password`, the browser would fill in the console's own API key. */
const SECRET = { type: 'password', autoComplete: 'new-password' };

/**
 * The fields for an endpoint's authentication, headers and TLS. A stored secret is shown as `***`, and saving that
 * keeps it.
 */
export function AccessFields({ old }: { old?: EndpointView }) {
  const [type, setType] = useState<string>(old?.auth?.type ?? '');
  const stored: Partial<Record<string, string>> = old?.auth?.type === type ? old.auth : {};
  const headers = Object.entries(old?.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  return (
    <>
      <Select
        label="Authentication"
        name="auth.type"
        value={type}
        onChange={({ target }) => setType(target.value)}
        options={[['', 'None'], ...Object.entries(AUTH_NAMES)]}
      />
      {type && (
        <div key={type} className="columns wide">
          {Object.entries(AUTH_FIELDS[type] ?? {}).map(([name, label]) => (
            <Input
              key={name}
              label={label}
              name={`auth.${name}`}
              required={!(name in OPTIONAL_OAUTH_FIELDS)}
              defaultValue={stored[name]}
              {...(SECRETS.includes(name) && SECRET)}
            />
          ))}
        </div>
      )}
      <details className="more" open={Boolean(old?.headers ?? old?.tls)}>
        <summary>Headers and TLS</summary>
        <div className="stack">
          <TextArea label="Headers" name="headers" placeholder="X-Shop: 42" defaultValue={headers.join('\n')} />
          <TextArea label="Trusted authority (PEM)" name="tls.ca" defaultValue={old?.tls?.ca} />
          <TextArea label="Client certificate (PEM)" name="tls.cert" defaultValue={old?.tls?.cert} />
          <TextArea label="Client key (PEM)" name="tls.key" defaultValue={old?.tls?.key} />
        </div>
      </details>
    </>
  );
}
