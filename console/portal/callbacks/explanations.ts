import type { Tone } from '../../src/ui/tone.js';
import type { AttemptView, CallbackSummary, Receiving } from '../api/types.js';
import { t } from '../language/language.js';

type Ack = Receiving['ack'];

export const TONES: Record<CallbackSummary['status'], Tone> = {
  scheduled: 'neutral',
  pending: 'neutral',
  retrying: 'warning',
  delivered: 'good',
  failed: 'bad',
  cancelled: 'neutral',
  expired: 'bad',
  unrouted: 'neutral',
};

/** Names the result of an attempt in two or three words. */
export function resultName(statusCode: number | null, error: AttemptView['error']): string {
  if (error && error !== 'bad_status') return t.failures.names[error];
  return statusCode === null ? '' : `HTTP ${statusCode}`;
}

export function neededStatus({ status }: Ack): string {
  return status
    ? new Intl.ListFormat(t.tag, { type: 'disjunction' }).format(status.map(String))
    : t.failures.anySuccess;
}

/** Undefined if the status is all that counts. */
export function neededBody({ equals, json, xml }: Ack): string | undefined {
  if (equals === undefined) return undefined;
  const place = json?.slice(1).replaceAll('/', '.') ?? (xml && `<${xml}>`);
  return place ? t.failures.valueIs(place, equals) : t.failures.bodyIs(equals);
}

/** Says why an attempt did not count, and what to do about it. Undefined if it did count. */
export function whyFailed(
  { error, statusCode }: AttemptView,
  { ack, timeout }: Pick<Receiving, 'ack' | 'timeout'>,
): string | undefined {
  const status = statusCode ?? 0;
  if (error === 'bad_status') {
    return status >= 300 && status < 400
      ? t.failures.redirect(status)
      : t.failures.badStatus(status, neededStatus(ack));
  }
  if (error === 'not_acknowledged') return t.failures.wrongBody(status, neededBody(ack) ?? '');
  if (error === 'timeout') return t.failures.timeout(timeout);
  return error ? t.failures.explanations[error] : undefined;
}

/** One sentence on where a callback stands. `relative` words a time as in "in 5 minutes". */
export function verdictOf(
  { status, waitingFor, nextAttemptAt }: CallbackSummary,
  relative: (at: string) => string,
): string {
  if (waitingFor) return t.callback.waitingFor[waitingFor];
  if (status !== 'retrying' && status !== 'scheduled') return t.callback[status];
  return nextAttemptAt && Date.parse(nextAttemptAt) > Date.now() + 1000
    ? t.callback[status](relative(nextAttemptAt))
    : t.callback.pending;
}
