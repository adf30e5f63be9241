import { RotateCw } from 'lucide-react';
import type { CallbackView } from '../../api/types.js';
import { plural } from '../../format/numbers.js';
import { formatTime } from '../../format/time.js';
import { useForbidden } from '../../session/scope.js';
import { Action } from '../../ui/forms/action.js';
import { Checkbox, Input } from '../../ui/forms/field.js';
import type { Values } from '../../ui/forms/form.js';
import { issueCommand } from './command.js';
import { isOpen } from '../status.js';

type Props = { callback: CallbackView };

export const ERASED = 'It has been erased, so there is nothing to send.';

/** "Retry now" or "Send again". It names the stage that the dialog was opened at, and the service refuses any other. */
export function Retry({ callback }: Props) {
  const forbidden = useForbidden('operate');
  const label = isOpen(callback) ? 'Retry now' : 'Send again';
  const run = ({ url, keepUrl, includeDelivered }: Values, actionId: string) => {
    const body = { ifStage: callback.stage, url, once: !!url && !keepUrl, includeDelivered: !!includeDelivered };
    return issueCommand(callback, 'retry', body, actionId);
  };
  return (
    <Action
      label={label}
      kind="primary"
      icon={RotateCw}
      blocked={forbidden ?? (callback.erased ? ERASED : undefined)}
      title={isOpen(callback) ? 'Make the next attempt now?' : 'Send this callback again?'}
      confirm={label}
      run={run}
    >
      {callback.callbacks?.length ? <ForFanOut callback={callback} /> : <ForOne callback={callback} />}
    </Action>
  );
}

function ForOne({ callback }: Props) {
  const { status, nextAttemptAt, route, endpoint } = callback;
  const lifetime = endpoint ? 'It is used until this round ends or the endpoint moves. ' : '';
  return (
    <>
      <p>
        {!isOpen(callback) && 'It starts a new round, from the first step of its ladder. '}
        {status === 'delivered' && 'The receiver has acknowledged it before. '}
        {status === 'scheduled' && nextAttemptAt && `It was not meant to be sent before ${formatTime(nextAttemptAt)}. `}
        The body and the <code>webhook-id</code> stay the same.
      </p>
      {route && (
        <p>
          Without a new address it goes to <code>{route.url}</code>
        </p>
      )}
      <Input
        label="New address (optional)"
        name="url"
        inputMode="url"
        hint={`${lifetime}A new host gets none of the old one’s credentials.`}
      />
      {!endpoint && <Checkbox label="Keep it for later rounds too" name="keepUrl" />}
    </>
  );
}

function ForFanOut({ callback }: Props) {
  const callbacks = callback.callbacks ?? [];
  const delivered = callbacks.filter(({ status }) => status === 'delivered').length;
  const isAllDelivered = callback.status === 'delivered';
  return (
    <>
      <p>
        {isAllDelivered
          ? `It goes to ${plural(delivered, 'endpoint')} again, though each has acknowledged it before.`
          : `It goes to the ${plural(callbacks.length - delivered, 'endpoint')} that did not acknowledge it.`}{' '}
        The body and each <code>webhook-id</code> stay the same.
      </p>
      {!isAllDelivered && delivered > 0 && (
        <Checkbox label={`Also send it to the ${plural(delivered, 'endpoint')} that did`} name="includeDelivered" />
      )}
    </>
  );
}
