import { Pause, Play, Trash2 } from 'lucide-react';
import { useNavigate } from 'react-router';
import { type Addressee, kindOf, pathOf } from '../api/addressee.js';
import { call, orNull } from '../api/client.js';
import { useOpenCallbacks } from '../api/queries.js';
import { count } from '../format/numbers.js';
import { links } from '../links.js';
import { useForbidden } from '../session/scope.js';
import { Action } from '../ui/forms/action.js';
import type { Settings } from './editing/form-values.js';

/** Says how many callbacks an action affects, and `fate` says what becomes of them. */
function OpenCallbacks({ addressee, fate }: { addressee: Addressee; fate: string }) {
  const { data, error } = useOpenCallbacks(addressee);
  if (error) return <p>Its open callbacks could not be counted. {fate}</p>;
  if (!data) return <p aria-busy>Counting its open callbacks… {fate}</p>;
  if (data.open === 0) return <p>No callback is open now.</p>;
  const number = `${data.more ? 'Over ' : ''}${count(data.open)} ${data.open === 1 ? 'callback is' : 'callbacks are'} open.`;
  return (
    <p>
      <strong>{number}</strong> {fate}
    </p>
  );
}

export function PauseOrResume({
  paused,
  isTenantPaused,
  ...addressee
}: Addressee & { paused: boolean; isTenantPaused?: boolean }) {
  const label = paused ? 'Resume' : 'Pause';
  const run = async () => {
    await call('POST', `${pathOf(addressee)}/${label.toLowerCase()}`);
    return `${label}d the ${kindOf(addressee)}.`;
  };
  const whenResumed = isTenantPaused
    ? 'They go on waiting, since the tenant is paused too.'
    : `Those that are due are sent, as fast as the receiver takes them${addressee.endpoint === undefined ? ', unless their endpoint is paused too' : ''}.`;
  return (
    <Action
      label={label}
      icon={paused ? Play : Pause}
      blocked={useForbidden('operate')}
      title={`${label} ${addressee.endpoint ?? addressee.tenant}?`}
      confirm={label}
      run={run}
    >
      <OpenCallbacks
        addressee={addressee}
        fate={paused ? whenResumed : 'They wait and spend no attempt, but one with an expiry can still expire.'}
      />
      {!paused && <p>New callbacks are kept, and nothing is sent until you resume it.</p>}
    </Action>
  );
}

/** Without `createdAt` there is nothing to remove. An open dialog then stays, as its own call may have removed it. */
export function Remove({ createdAt, ...addressee }: Addressee & { createdAt?: string }) {
  const navigate = useNavigate();
  const { tenant, endpoint } = addressee;
  const run = async () => {
    // It is gone already if an earlier try got no answer, or if a colleague was quicker.
    const current = await orNull(call<Settings>('GET', pathOf(addressee)));
    if (current && current.createdAt !== createdAt) {
      throw new Error(
        `Nothing was removed: this ${kindOf(addressee)} is gone, and someone has added another of the same name.`,
      );
    }
    if (current) await orNull(call('DELETE', pathOf(addressee), { headers: { 'if-match': current.etag! } }));
    await navigate(endpoint === undefined ? links.tenants() : links.tenant(tenant));
    return `Removed the ${kindOf(addressee)}.`;
  };
  return (
    <Action
      label="Remove"
      icon={Trash2}
      hidden={createdAt === undefined}
      blocked={useForbidden('admin')}
      title={`Remove ${endpoint ?? tenant}?`}
      confirm={`Remove the ${kindOf(addressee)}`}
      danger
      run={run}
    >
      <OpenCallbacks
        addressee={addressee}
        fate={
          endpoint === undefined
            ? 'They fail now, unsent.'
            : 'Each fails when it falls due, unless an endpoint of this name exists again by then.'
        }
      />
      <p>
        {endpoint === undefined
          ? 'Its endpoints, settings and secrets are deleted. None of its callbacks can be sent again, even by a new tenant of this name.'
          : 'Its settings and secrets are deleted.'}{' '}
        This can’t be undone.
      </p>
    </Action>
  );
}
