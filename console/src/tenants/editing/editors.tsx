import { Pencil, Plus } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { useNavigate } from 'react-router';
import { type Addressee, pathOf } from '../../api/addressee.js';
import { useRegistration } from '../../api/queries.js';
import type { EndpointView, TenantView } from '../../api/types.js';
import { useForbidden } from '../../session/scope.js';
import { Action } from '../../ui/forms/action.js';
import { Input } from '../../ui/forms/field.js';
import type { Values } from '../../ui/forms/form.js';
import { AccessFields } from './access-fields.js';
import { DeliveryFields } from './delivery-fields.js';
import { Saver } from './save.js';
import { UrlField } from './secret-field.js';

/** Without `old`, the editor adds a tenant, and suggests `name` for it. */
export function TenantEditor({ old, name }: { old?: TenantView; name?: string }) {
  return (
    <Editor what="tenant" old={old} name={name} addressee={(tenant) => ({ tenant })}>
      <DeliveryFields old={old ?? {}} />
      <Input
        label="Allowed hosts"
        name="allowHosts"
        placeholder={old?.allowHosts?.length === 0 ? 'None' : 'Any'}
        defaultValue={old?.allowHosts?.join(', ')}
        hint="If given, no other host is called. As in shop.example, *.shop.example"
      />
      <Input
        label="More networks"
        name="allowNetworks"
        placeholder="None"
        defaultValue={old?.allowNetworks?.join(', ')}
        hint="Private networks that only this tenant may call, as in 10.4.0.0/16"
      />
    </Editor>
  );
}

export function EndpointEditor({ tenant, old }: { tenant: string; old?: EndpointView }) {
  const inherits = Boolean(useRegistration<TenantView>({ tenant }).data?.signing);
  return (
    <Editor what="endpoint" old={old} addressee={(endpoint) => ({ tenant, endpoint })}>
      <UrlField old={old ?? {}} name="url" placeholder="https://shop.example/notify" />
      <Input
        label="Types"
        name="types"
        placeholder={old?.types?.length === 0 ? 'None' : 'Every type'}
        defaultValue={old?.types?.join(', ')}
        hint="What it gets of requests to every endpoint, as in payment.*, refund.succeeded"
      />
      <DeliveryFields old={old ?? {}} inherits={inherits} />
      <AccessFields old={old ?? {}} />
    </Editor>
  );
}

interface Props {
  what: string;
  old?: TenantView | EndpointView;
  name?: string;
  addressee: (name: string) => Addressee;
  children: ReactNode;
}

function Editor({ what, old, name, addressee, children }: Props) {
  const navigate = useNavigate();
  const opened = useRef<{ actionId: string; saver: Saver }>(null);
  const save = async (values: Values, actionId: string) => {
    if (opened.current?.actionId !== actionId) opened.current = { actionId, saver: new Saver(old) };
    const named = addressee(old?.id ?? values.name ?? '');
    const isSaved = await opened.current.saver.save(named, values);
    if (!old) await navigate(pathOf(named));
    return isSaved ? `Saved the ${what}.` : 'Nothing was changed.';
  };
  return (
    <Action
      label={old ? 'Edit' : `Add ${what}`}
      icon={old ? Pencil : Plus}
      blocked={useForbidden('admin')}
      title={old ? `Edit ${old.id}` : `New ${what}`}
      confirm="Save"
      run={save}
    >
      {!old && (
        <Input
          label="Name"
          name="name"
          required
          pattern=".*\S.*"
          defaultValue={name}
          hint={`The ${what} in a request.`}
        />
      )}
      {children}
    </Action>
  );
}
