import { useState } from 'react';
import { fieldLabel } from '../../format/field-errors.js';
import { Input, Select, TextArea } from '../../ui/forms/field.js';
import { AUTH_NAMES } from '../facts.js';
import { secretRowsOf, type Settings, textsOf } from './form-values.js';
import { HIDDEN, SecretField, UrlField } from './secret-field.js';

const AUTH_FIELDS: Partial<Record<string, string[]>> = {
  basic: ['username', 'password'],
  bearer: ['token'],
  oauth2: ['tokenUrl', 'clientId', 'clientSecret', 'scope', 'audience', 'resource'],
};
const SECRETS = ['password', 'token', 'clientSecret'];
/** Many APIs take their key as the user, with no password. */
const OPTIONAL = ['password', 'scope', 'audience', 'resource'];

/** The fields for an endpoint's authentication, headers and TLS. */
export function AccessFields({ old }: { old: Settings }) {
  const [type, setType] = useState<string>(old.auth?.type ?? '');
  const texts = textsOf(old);
  const [key] = secretRowsOf(old, 'tls.key');
  return (
    <>
      <Select
        label="Authentication"
        name="auth.type"
        value={type}
        onChange={({ target }) => setType(target.value)}
        options={[['', 'None'], ...Object.entries(AUTH_NAMES)]}
      />
      {AUTH_FIELDS[type]?.map((field) => (
        <AuthField key={type + field} field={field} old={old.auth?.type === type ? old : {}} />
      ))}
      <details className="more" open={Boolean(old.headers ?? old.tls)}>
        <summary>Headers and TLS</summary>
        <div className="stack">
          <div className="stack tight">
            <TextArea
              label="Headers"
              name="headers"
              placeholder="X-Shop: 42"
              defaultValue={texts.headers}
              hint="One a line. A header that is named like a key or a token is kept as a secret."
            />
            {secretRowsOf(old, 'headers').map((secret) => (
              <SecretField key={secret.name} secret={secret} />
            ))}
          </div>
          <TextArea label="Trusted authority (PEM)" name="tls.ca" defaultValue={texts['tls.ca']} />
          <TextArea label="Client certificate (PEM)" name="tls.cert" defaultValue={texts['tls.cert']} />
          {key ? (
            <SecretField
              secret={key}
              visible
              removeHint="It is removed when you save, and so is the client certificate."
            />
          ) : (
            <TextArea label="Client key (PEM)" name="tls.key" />
          )}
        </div>
      </details>
    </>
  );
}

function AuthField({ field, old }: { field: string; old: Settings }) {
  const name = `auth.${field}`;
  if (field === 'tokenUrl') return <UrlField old={old} name={name} />;
  const [secret] = secretRowsOf(old, name);
  const isOptional = OPTIONAL.includes(field);
  if (secret) {
    return (
      <SecretField
        secret={secret}
        mayBeEmpty={isOptional}
        removeHint="When you save, the authentication is removed with it."
      />
    );
  }
  return (
    <Input
      label={fieldLabel(name)}
      name={name}
      required={!isOptional}
      defaultValue={textsOf(old)[name]}
      {...(SECRETS.includes(field) && HIDDEN)}
    />
  );
}
