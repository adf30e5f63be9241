import { Pencil, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { type Addressee, pathOf } from '../api/addressee.js';
import { call, orNull } from '../api/client.js';
import type { EndpointView, TenantView } from '../api/types.js';
import { useForbidden } from '../session/scope.js';
import { Action } from '../ui/forms/action.js';
import { Input } from '../ui/forms/field.js';
import type { Values } from '../ui/forms/form.js';
import { AccessFields } from './access-fields.js';
import { endpointChange, tenantChange } from './changes.js';
import { DeliveryFields } from './delivery-fields.js';

/** Without `old`, the editor adds a tenant, and suggests `name` for it. */
export function TenantEditor({ old, name }: { old?: TenantView; name?: string }) {
  return (
    <Editor
      what="tenant"
      old={old}
      name={name}
      addressee={(tenant) => ({ tenant })}
      change={(values) => tenantChange(values, old)}
    >
      <DeliveryFields old={old} />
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
  return (
    <Editor
      what="endpoint"
      old={old}
      addressee={(endpoint) => ({ tenant, endpoint })}
      change={(values) => endpointChange(values, old)}
    >
      <Input label="URL" name="url" required placeholder="https://shop.example/notify" defaultValue={old?.url} />
      <Input
        label="Types"
        name="types"
        placeholder={old?.types?.length === 0 ? 'None' : 'Every type'}
        defaultValue={old?.types?.join(', ')}
        hint="What it gets of requests to every endpoint, as in payment.*, refund.succeeded"
      />
      <DeliveryFields old={old} />
      <AccessFields old={old} />
    </Editor>
  );
}

interface Props {
  what: string;
  old?: { id: string };
  name?: string;
  addressee: (name: string) => Addressee;
  change: (values: Values) => object;
  children: ReactNode;
}

function Editor({ what, old, name, addressee, change, children }: Props) {
  const navigate = useNavigate();
  const save = async (values: Values) => {
    const named = addressee(old?.id ?? values.name ?? '');
    // A PUT would replace the settings of an existing tenant or endpoint with this name.
    if (!old && (await orNull(call('GET', pathOf(named))))) {
      throw new Error(`Another ${what} has this name. Edit that one, or choose another name.`);
    }
    await call(old ? 'PATCH' : 'PUT', pathOf(named), { body: change(values) });
    if (!old) await navigate(pathOf(named));
    return `Saved the ${what}.`;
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
