import { Ban, CalendarClock, Eraser, RotateCw, SquareTerminal } from 'lucide-react';
import { call } from '../api/client.js';
import type { CallbackView, RescheduleBody, RetryBody } from '../api/types.js';
import { segments } from '../links.js';
import { useForbidden } from '../session/scope.js';
import { Action } from '../ui/forms/action.js';
import { Button } from '../ui/controls/button.js';
import { copy } from '../ui/controls/copy.js';
import { Input } from '../ui/forms/field.js';
import { fromLocalField, toLocalField } from '../format/time.js';
import { curlOf } from './curl.js';
import { addressOf } from './request.js';
import { isOpen } from './status.js';

type Props = { callback: CallbackView };

const ERASED = 'It has been erased, so there is nothing to send.';

/** The service waits 2 s for a command to be applied, and answers 202 if that has not happened yet. */
async function command({ id, tenant }: CallbackView, action: string, body: RetryBody | RescheduleBody, done: string) {
  let status = 0;
  const onStatus = (given: number) => (status = given);
  await call('POST', segments`/callbacks/${id}/${action}`, { query: { tenant }, body, onStatus });
  return status === 202 ? 'The command is queued. This page will show when it has been applied.' : done;
}

export function Actions({ callback }: Props) {
  return (
    <>
      {!callback.callbacks?.length && <CopyAsCurl callback={callback} />}
      {isOpen(callback) && <Reschedule callback={callback} />}
      {isOpen(callback) ? <Cancel callback={callback} /> : !callback.erased && <Erase callback={callback} />}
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
      blocked={callback.erased ? ERASED : url ? undefined : 'It has not been sent to an address yet.'}
      onClick={() => url && copy(curlOf(callback, url, Date.now()), done)}
    >
      Copy as curl
    </Button>
  );
}

function Retry({ callback }: Props) {
  const forbidden = useForbidden('operate');
  const label = isOpen(callback) ? 'Retry now' : 'Send again';
  return (
    <Action
      label={label}
      kind="primary"
      icon={RotateCw}
      blocked={forbidden ?? (callback.erased ? ERASED : undefined)}
      title={isOpen(callback) ? 'Make the next attempt now?' : 'Send this callback again?'}
      confirm={label}
      run={({ url }) => command(callback, 'retry', { url }, 'It is on its way.')}
    >
      <p>
        {!isOpen(callback) && 'It starts a new round, from the first step of its ladder. '}
        {callback.status === 'delivered' && 'The receiver has acknowledged it before. '}
        The body and the <code>webhook-id</code> stay the same.
      </p>
      {!callback.callbacks?.length && (
        <Input
          label="New address (optional)"
          name="url"
          inputMode="url"
          placeholder={addressOf(callback)}
          hint="A new host gets none of the old one’s credentials."
        />
      )}
    </Action>
  );
}

function Reschedule({ callback }: Props) {
  return (
    <Action
      label="Reschedule"
      icon={CalendarClock}
      blocked={useForbidden('operate')}
      title="Move the next attempt"
      confirm="Reschedule"
      run={({ deliverAt }) => command(callback, 'reschedule', { deliverAt: fromLocalField(deliverAt) }, 'Rescheduled.')}
    >
      <Input
        label="Next attempt"
        name="deliverAt"
        type="datetime-local"
        step={1}
        required
        defaultValue={toLocalField(callback.nextAttemptAt)}
        hint={`In your time zone, ${Intl.DateTimeFormat().resolvedOptions().timeZone}.`}
      />
    </Action>
  );
}

function Cancel({ callback }: Props) {
  return (
    <Action
      label="Cancel"
      icon={Ban}
      blocked={useForbidden('operate')}
      title="Cancel this callback?"
      confirm="Cancel the callback"
      danger
      run={() => command(callback, 'cancel', {}, 'Cancelled.')}
    >
      <p>No further attempt is made, and its outcome is published as cancelled. You can still send it again later.</p>
    </Action>
  );
}

function Erase({ callback: { id, tenant } }: Props) {
  return (
    <Action
      label="Erase"
      icon={Eraser}
      blocked={useForbidden('admin')}
      title="Erase this callback’s content?"
      confirm="Erase for good"
      danger
      run={() => call('DELETE', segments`/callbacks/${id}`, { query: { tenant } }).then(() => 'Erased.')}
    >
      <p>Its body, headers, query and replies are deleted, and it can never be sent again. This can’t be undone.</p>
    </Action>
  );
}
