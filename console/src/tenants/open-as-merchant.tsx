import { ExternalLink } from 'lucide-react';
import { pathOf } from '../api/addressee.js';
import { call } from '../api/client.js';
import type { PortalSession } from '../api/types.js';
import { useForbidden } from '../session/scope.js';
import { Action } from '../ui/forms/action.js';
import { Checkbox, Input } from '../ui/forms/field.js';
import type { Values } from '../ui/forms/form.js';

export function OpenAsMerchant({ tenant }: { tenant: string }) {
  const run = async ({ hosts, mayChange }: Values) => {
    const body = { readOnly: !mayChange, hosts: hosts?.split(/[\s,]+/).filter(Boolean) };
    const { url } = await call<PortalSession>('POST', `${pathOf({ tenant })}/portal-sessions`, { body });
    const tab = open(url);
    // A browser that blocks the new tab gets the portal in this one.
    if (tab) tab.opener = null;
    else location.assign(url);
    return 'Opened the portal.';
  };
  return (
    <Action
      label="Open as merchant"
      icon={ExternalLink}
      blocked={useForbidden('admin')}
      title={`Open the portal of ${tenant}`}
      confirm="Open"
      run={run}
    >
      <p>You see what the merchant sees, for an hour.</p>
      <Input
        label="The merchant’s hosts"
        name="hosts"
        placeholder="shop.example, *.shop.example"
        hint="Callbacks to endpoints are always shown. Those with a URL of their own are shown only for these hosts."
      />
      <Checkbox label="Allow changes, which the audit log records" name="mayChange" />
    </Action>
  );
}
