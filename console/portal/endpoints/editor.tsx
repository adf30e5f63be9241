import { Pencil, Plus } from 'lucide-react';
import { use, useState } from 'react';
import { useNavigate } from 'react-router';
import type { ApiError } from '../../src/api/api-error.js';
import { Action } from '../../src/ui/forms/action.js';
import { Checkbox, FieldErrors, Input, Select, TextArea } from '../../src/ui/forms/field.js';
import type { Values } from '../../src/ui/forms/form.js';
import { Notice } from '../../src/ui/messages/notice.js';
import { call } from '../api/client.js';
import { useEventTypes, useReadOnly } from '../api/queries.js';
import type { EndpointView, EventTypeView } from '../api/types.js';
import { t } from '../language/language.js';
import { links } from '../links.js';
import { AUTH_FIELDS, type AuthType, changeOf, invalidField, TYPE_FIELD } from './change.js';
import styles from './editor.module.css';

const SECRETS = new Set(['password', 'token', 'clientSecret']);

export function AddEndpoint() {
  const navigate = useNavigate();
  const run = async (values: Values) => {
    const path = links.endpoint(values.name ?? '');
    await call('PUT', path, { body: changeOf(values), headers: { 'if-none-match': '*' } }).catch((error: ApiError) => {
      throw error.status === 412 ? invalidField('name', t.endpoints.nameTaken) : error;
    });
    await navigate(path);
    return t.endpoints.added;
  };
  return (
    <Action
      label={t.endpoints.add}
      kind="primary"
      icon={Plus}
      blocked={useReadOnly()}
      title={t.endpoints.add}
      confirm={t.endpoint.save}
      run={run}
    >
      {/* A browser would resolve a name of only dots as a part of the path. */}
      <Input label={t.form.name} name="name" hint={t.form.nameHint} required pattern=".*[^.\s].*" />
      <Fields />
    </Action>
  );
}

export function EditEndpoint({ endpoint }: { endpoint: EndpointView }) {
  const run = async (values: Values) => {
    await call('PATCH', links.endpoint(endpoint.id), {
      body: changeOf(values, endpoint),
      headers: { 'if-match': endpoint.etag },
    });
    return t.endpoints.saved;
  };
  return (
    <Action
      label={t.endpoint.edit}
      icon={Pencil}
      blocked={useReadOnly()}
      title={t.endpoint.editTitle(endpoint.id)}
      confirm={t.endpoint.save}
      run={run}
    >
      <Fields old={endpoint} />
    </Action>
  );
}

function Fields({ old }: { old?: EndpointView }) {
  const [url, setUrl] = useState(old?.url ?? '');
  const { data, isPending } = useEventTypes();
  const hasAccessError = use(FieldErrors).some(({ field }) => /^(?:auth|headers)/.test(field));
  const dropsCredentials =
    old &&
    old.platformCredentials.length > 0 &&
    !`${url}/`.startsWith(`${new URL(old.url).origin}/`) &&
    url !== old.url;
  const headers = Object.entries(old?.headers ?? {}).map((header) => header.join(': '));
  return (
    <>
      <Input
        label={t.form.url}
        name="url"
        inputMode="url"
        required
        placeholder="https://shop.example/notify"
        hint={t.form.urlHint}
        value={url}
        onChange={({ target }) => setUrl(target.value)}
      />
      {dropsCredentials && <Notice tone="warning" title={t.form.dropsCredentials} />}
      {!isPending && <TypeFields catalogue={data?.items ?? []} chosen={old?.types ?? null} />}
      <details className="more" open={hasAccessError}>
        <summary>{t.form.more}</summary>
        <div className="stack">
          <AuthFields old={old} />
          <TextArea label={t.form.headers} name="headers" hint={t.form.headersHint} defaultValue={headers.join('\n')} />
        </div>
      </details>
    </>
  );
}

function TypeFields({ catalogue, chosen }: { catalogue: EventTypeView[]; chosen: string[] | null }) {
  const [isEvery, setEvery] = useState(chosen === null);
  const others = chosen?.filter((type) => !catalogue.some(({ name }) => name === type));
  return (
    <fieldset className={`${styles.types} stack tight`}>
      <legend>{t.form.types}</legend>
      <Checkbox
        label={t.form.everyType}
        name="everyType"
        checked={isEvery}
        onChange={({ target }) => setEvery(target.checked)}
      />
      {!isEvery && catalogue.length > 0 && (
        <ul>
          {catalogue.map(({ name, description }) => (
            <li key={name}>
              <Checkbox label={name} name={TYPE_FIELD + name} defaultChecked={chosen?.includes(name)} />
              {description && <p className="muted small">{description}</p>}
            </li>
          ))}
        </ul>
      )}
      {!isEvery && (
        <Input label={t.form.otherTypes} name="types" hint={t.form.otherTypesHint} defaultValue={others?.join(', ')} />
      )}
    </fieldset>
  );
}

function AuthFields({ old }: { old?: EndpointView }) {
  const isPlatforms = old?.platformCredentials.includes('auth');
  const [type, setType] = useState(isPlatforms ? 'platform' : (old?.auth?.type ?? 'none'));
  const stored = !isPlatforms && old?.auth?.type === type ? old.auth : undefined;
  const options = Object.entries(t.form.authTypes).filter(([value]) => isPlatforms || value !== 'platform');
  const names = type in AUTH_FIELDS ? AUTH_FIELDS[type as AuthType] : [];
  return (
    <>
      <Select
        label={t.form.auth}
        name="auth"
        options={options}
        value={type}
        onChange={({ target }) => setType(target.value)}
      />
      {names.map((name) => {
        const props = SECRETS.has(name)
          ? { type: 'password', autoComplete: 'new-password', hint: stored && t.form.keepSecret }
          : { defaultValue: stored?.[name] };
        return <Input key={name} label={t.form.authFields[name]} name={`auth.${name}`} {...props} />;
      })}
    </>
  );
}
