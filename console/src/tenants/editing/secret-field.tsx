import { useState } from 'react';
import { Button } from '../../ui/controls/button.js';
import { Ago } from '../../ui/display/time.js';
import { Input, TextArea, useFieldError } from '../../ui/forms/field.js';
import { fateName, maskedUrlOf, type SecretRow, secretRowsOf, type Settings, textsOf } from './form-values.js';
import styles from './secret-field.module.css';
import { fieldLabel } from '../../format/field-errors.js';

/** Without `new-password`, the browser would fill in the console's own API key. */
export const HIDDEN = { type: 'password', autoComplete: 'new-password' };

export function SecretSummary({ secret: { label, fingerprint, setAt, signs } }: { secret: SecretRow }) {
  return (
    <div className={styles.summary}>
      <b>{label}</b>
      <span className="muted">
        {fingerprint === null ? 'Can’t be decrypted' : <code title="Its fingerprint">{fingerprint}</code>} ·{' '}
        {setAt === null ? (
          'age unknown'
        ) : (
          <>
            set <Ago at={setAt} />
          </>
        )}
        {signs === false && ' · does not sign'}
      </span>
    </div>
  );
}

interface Props {
  secret: SecretRow;
  /** For a key in PEM, and for a secret that has to be copied before it is saved. */
  visible?: boolean;
  mayBeEmpty?: boolean;
  replaceHint?: string;
  removeHint?: string;
}

/** A stored secret in an editor. It has no text to type into until someone chooses to replace it. */
export function SecretField({ secret, visible, mayBeEmpty, replaceHint, removeHint }: Props) {
  const [fate, setFate] = useState<'replace' | 'remove'>();
  const { name, label } = secret;
  const error = useFieldError(name);
  const input = { label: 'New value', name, required: !mayBeEmpty, hint: replaceHint, autoFocus: true };
  return (
    <fieldset className={`${styles.row} stack tight`} aria-label={label} data-fate={fate}>
      <div className="row apart">
        <SecretSummary secret={secret} />
        <div className="row">
          {!fate && <Button onClick={() => setFate('replace')}>Replace</Button>}
          <Button onClick={() => setFate(fate ? undefined : 'remove')}>{fate ? 'Keep it' : 'Remove'}</Button>
        </div>
      </div>
      {fate && <input type="hidden" name={fateName(name)} value={fate} />}
      {fate === 'replace' && (visible ? <TextArea {...input} /> : <Input {...input} {...HIDDEN} />)}
      {fate === 'remove' && <p className="small">{removeHint ?? 'It is removed when you save.'}</p>}
      {!fate && error && (
        <p className="small toned" data-tone="bad">
          {error}
        </p>
      )}
    </fieldset>
  );
}

/** A URL without its secrets, and a row for each of those. */
export function UrlField({ old, name, placeholder }: { old: Settings; name: string; placeholder?: string }) {
  const secrets = maskedUrlOf(old, name) ? secretRowsOf(old, name) : [];
  return (
    <div className="stack tight">
      <Input
        label={fieldLabel(name)}
        name={name}
        required
        placeholder={placeholder}
        defaultValue={textsOf(old)[name]}
      />
      {secrets.map((secret) => (
        <SecretField key={secret.name} secret={secret} replaceHint="As it is written in the URL." />
      ))}
    </div>
  );
}
