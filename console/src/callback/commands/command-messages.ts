import { ApiError } from '../../api/api-error.js';
import type { CallbackView, CommandView, RefusalCode } from '../../api/types.js';
import { plural } from '../../format/numbers.js';
import { sentence } from '../../format/sentence.js';
import type { Message } from '../../ui/forms/action.js';
import { OBSTACLES } from '../obstacles.js';

type Action = CommandView['action'];

const NOT_DONE: Record<Action, string> = { cancel: 'Not cancelled', reschedule: 'Not rescheduled', retry: 'Not sent' };

/** The API's own messages are written for programmers, and name its fields. */
const REFUSALS: Record<RefusalCode, string> = {
  already_delivered: 'it is too late, as the receiver has acknowledged it meanwhile',
  already_cancelled: 'it has been cancelled meanwhile',
  already_ended: 'it is too late, as it has ended meanwhile',
  changed: 'it has ended or been sent again since you opened this dialog. Go back to see where it stands',
  erased: 'it has been erased, so there is nothing to send',
  unrouted: 'no endpoint subscribed to it when it was requested',
  expired: 'it has expired, and no attempt may start after that',
  past_retention: 'it is too old, and is about to be deleted',
  tenant_removed: 'its tenant has been removed',
  endpoint_removed: 'its endpoint has been removed. Add the endpoint again first',
  url_for_fan_out: 'each endpoint has an address of its own',
  key_reused: 'your earlier try went through, with other values. Go back to see where it stands',
  after_expiry: 'it expires by then, and would never be sent. Choose an earlier time',
  in_the_past: 'that time has passed. Choose a later one, or go back and press “Retry now”',
  too_far_ahead: 'that is over 366 days ahead. Choose an earlier time',
  unknown_secret: 'the new address has *** for a password or a token that is not stored for that host. Write it out',
  host_not_allowed: 'the new address is not at one of the tenant’s allowed hosts',
};

const INVALID: Partial<Record<string, string>> = {
  url: 'the new address is not valid. Write one such as https://shop.example/notify',
  deliverAt: 'that time is not valid. Check its year',
};

export function errorInScreenWords(action: Action, error: ApiError): ApiError {
  const { status, code, fields } = error;
  if (status === 0 || status >= 500) {
    const unknown = 'callbackd did not confirm this, so it may or may not have been done.';
    return new ApiError(status, `${unknown} It is safe to press the button again: it is never done twice.`);
  }
  if (status === 404) return new ApiError(status, `${NOT_DONE[action]}: the callback has been deleted.`);
  const clause = code ? REFUSALS[code as RefusalCode] : INVALID[fields[0]?.field ?? ''];
  if (!clause) return error;
  const marked = fields.map(({ field }) => ({ field, detail: sentence(clause) }));
  return new ApiError(status, `${NOT_DONE[action]}: ${clause}.`, marked, code);
}

/** Says what a command has done, going by the callback in the reply. */
export function resultMessage(action: Action, callback: CallbackView, actionId: string): Message {
  const { blockedBy, callbacks, commands } = callback;
  if (!commands.some(({ commandId }) => commandId === actionId)) {
    const isInFlight = (callbacks ?? [callback]).some(({ waitingFor }) => waitingFor === 'reply');
    const why = isInFlight
      ? 'an attempt is in flight. If the receiver acknowledges that one, this comes too late'
      : 'it is waiting for a worker';
    return { text: `${NOT_DONE[action]} yet: ${why}. This page will show the result.`, tone: 'info' };
  }
  if (action === 'cancel') {
    const delivered = callbacks?.filter(({ status }) => status === 'delivered').length;
    if (!delivered) return 'Cancelled.';
    return {
      text: `Cancelled, but too late for ${plural(delivered, 'endpoint')} that had acknowledged.`,
      tone: 'warning',
    };
  }
  if (blockedBy) {
    const lead = action === 'retry' ? 'Not sent yet:' : 'Rescheduled, but';
    return { text: `${lead} ${OBSTACLES[blockedBy][1]}.`, tone: 'info' };
  }
  if (action === 'reschedule') return 'Rescheduled.';
  return callbacks?.length ? 'Accepted. The table shows where each endpoint stands.' : 'It is on its way.';
}
