import { Ban, CalendarClock, Eraser, SquareTerminal } from 'lucide-react';
import { call } from '../../api/client.js';
import type { CallbackView } from '../../api/types.js';
import { segments } from '../../links.js';
import { useForbidden } from '../../session/scope.js';
import { Action } from '../../ui/forms/action.js';
import { Button } from '../../ui/controls/button.js';
import { copy } from '../../ui/controls/copy.js';
import { Input } from '../../ui/forms/field.js';
import { formatTime, fromLocalField, toLocalField } from '../../format/time.js';
import { issueCommand } from './command.js';
import { curlOf } from '../curl.js';
import { addressOf, sentHeaders } from '../request.js';
import { ERASED, Retry } from './retry.js';
import { isOpen } from '../status.js';

type Props = { callback: CallbackView };

export function Actions({ callback }: Props) {
  return (
    <>
      {!callback.callbacks?.length && <CopyAsCurl callback={callback} />}
      <Reschedule callback={callback} />
      <Cancel callback={callback} />
      <Erase callback={callback} />
      {callback.status !== 'unrouted' && <Retry callback={callback} />}
    </>
  );
}

function CopyAsCurl({ callback }: Props) {
  const url = addressOf(callback);
  const done = 'Copied as curl, without the signature and credentials.';
  return (
    <Button
      icon={SquareTerminal}
      blocked={callback.erased ? ERASED : url ? undefined : 'It has no address.'}
      onClick={() => url && copy(curlOf({ ...callback, headers: sentHeaders(callback) }, url, Date.now()), done)}
    >
      Copy as curl
    </Button>
  );
}

function Reschedule({ callback }: Props) {
  const expiry = callback.expiresAt ? ` It expires on ${formatTime(callback.expiresAt)}.` : '';
  return (
    <Action
      label="Reschedule"
      icon={CalendarClock}
      hidden={!isOpen(callback)}
      blocked={useForbidden('operate')}
      title="Move the next attempt"
      confirm="Reschedule"
      run={({ deliverAt }, actionId) =>
        issueCommand(callback, 'reschedule', { deliverAt: fromLocalField(deliverAt) }, actionId)
      }
    >
      <Input
        label="Next attempt"
        name="deliverAt"
        type="datetime-local"
        step={1}
        max="9999-12-31T23:59:59"
        required
        defaultValue={toLocalField(callback.nextAttemptAt)}
        hint={`In your time zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}.${expiry}`}
      />
    </Action>
  );
}

function Cancel({ callback }: Props) {
  return (
    <Action
      label="Cancel"
      icon={Ban}
      hidden={!isOpen(callback)}
      blocked={useForbidden('operate')}
      title="Cancel this callback?"
      confirm="Cancel the callback"
      danger
      run={(_, actionId) => issueCommand(callback, 'cancel', {}, actionId)}
    >
      <p>No further attempt is made, and its outcome is published as cancelled. You can still send it again later.</p>
    </Action>
  );
}

function Erase({ callback }: Props) {
  const { id, tenant } = callback;
  return (
    <Action
      label="Erase"
      icon={Eraser}
      hidden={isOpen(callback) || callback.erased}
      blocked={useForbidden('admin')}
      title="Erase this callback’s content?"
      confirm="Erase for good"
      danger
      run={() => call('DELETE', segments`/callbacks/${id}`, { query: { tenant } }).then(() => 'Erased.')}
    >
      <p>
        Its body, headers, reference, metadata, replies and its URL’s path are deleted, and it can never be sent again.
        This can’t be undone.
      </p>
    </Action>
  );
}
