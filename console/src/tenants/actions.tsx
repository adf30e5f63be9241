import { Pause, Play, Trash2 } from 'lucide-react';
import { useNavigate } from 'react-router';
import { type Addressee, kindOf, pathOf } from '../api/addressee.js';
import { call } from '../api/client.js';
import { links } from '../links.js';
import { useForbidden } from '../session/scope.js';
import { Action } from '../ui/forms/action.js';

export function PauseOrResume({ paused, ...addressee }: Addressee & { paused: boolean }) {
  const label = paused ? 'Resume' : 'Pause';
  const run = async () => {
    await call('POST', `${pathOf(addressee)}/${label.toLowerCase()}`);
    return `${label}d the ${kindOf(addressee)}.`;
  };
  return (
    <Action
      label={label}
      icon={paused ? Play : Pause}
      blocked={useForbidden('operate')}
      title={`${label} ${addressee.endpoint ?? addressee.tenant}?`}
      confirm={label}
      run={run}
    >
      <p>
        {paused
          ? 'The callbacks that have been waiting are sent, as fast as the receiver takes them.'
          : 'Its callbacks wait until you resume it, and spend no attempt. None is lost.'}
      </p>
    </Action>
  );
}

export function Remove(addressee: Addressee) {
  const navigate = useNavigate();
  const { tenant, endpoint } = addressee;
  const run = async () => {
    await call('DELETE', pathOf(addressee));
    await navigate(endpoint === undefined ? links.tenants() : links.tenant(tenant));
    return `Removed the ${kindOf(addressee)}.`;
  };
  return (
    <Action
      label="Remove"
      icon={Trash2}
      blocked={useForbidden('admin')}
      title={`Remove ${endpoint ?? tenant}?`}
      confirm={`Remove the ${kindOf(addressee)}`}
      danger
      run={run}
    >
      <p>
        {endpoint === undefined
          ? 'Its endpoints, settings and secrets are deleted. Its open callbacks fail now, and none of its callbacks can be sent again.'
          : 'Its settings and secrets are deleted. Callbacks that wait for it fail when they fall due.'}{' '}
        This can’t be undone.
      </p>
    </Action>
  );
}
