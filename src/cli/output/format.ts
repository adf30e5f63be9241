import type { AttemptView, CallbackSummary, CallbackView } from '../../modules/callbacks/callbacks.schemas.js';
import type { FailureReason } from '../../domain/callback/callback.js';
import { DAY, formatDuration, HOUR, MINUTE, SECOND } from '../../domain/text/duration.js';

const WHY_FAILED: Record<FailureReason, string> = {
  exhausted: 'no attempt was acknowledged',
  gone: 'the receiver answered with a status that its policy gives up on',
  blocked_address: 'its address may not be called (see CALLBACKD_ALLOW_NETWORKS)',
  unreachable: 'the receiver was down for as long as all the attempts would have taken',
  endpoint_removed: 'its endpoint was removed',
  tenant_removed: 'its tenant was removed',
};

const WAITING_FOR: Record<NonNullable<CallbackSummary['waitingFor']>, string> = {
  reply: 'an attempt is in flight',
  lane: 'it waits for an earlier callback with the same orderingKey',
  resume: 'its tenant or endpoint is paused',
  destination: 'it is held, as the receiver is not answering',
};

const BLOCKED_BY: Record<NonNullable<CallbackView['blockedBy']>, string> = {
  tenant_removed: 'its tenant was removed, so it will fail unsent',
  expiry: 'it will expire before its next attempt',
  endpoint_removed: 'its endpoint was removed, so it will fail when it falls due',
  everything_paused: 'all sending is paused',
  tenant_paused: 'its tenant is paused',
  endpoint_disabled: 'its endpoint was disabled for failing, and has to be resumed',
  endpoint_paused: 'its endpoint is paused',
  earlier_callback: WAITING_FOR.lane,
  destination_down: 'the receiver is down',
  destination_throttled: 'the receiver has asked for fewer requests',
  destination_busy: 'its destination takes no more for now',
};

export function pluralize(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Formats a time in UTC, as the logs do. */
export function formatTime(iso: string): string {
  return `${iso.slice(0, 19).replace('T', ' ')}Z`;
}

/** Formats a duration, rounded to its two largest units. */
export function roughDuration(ms: number): string {
  const unit = ms >= DAY ? HOUR : ms >= HOUR ? MINUTE : SECOND;
  return formatDuration(Math.round(ms / unit) * unit);
}

export function fromNow(iso: string): string {
  const ms = Date.parse(iso) - Date.now();
  return ms > 0 ? `in ${roughDuration(ms)}` : `${roughDuration(-ms)} ago`;
}

export function statusWithReason({ status, reason }: { status: string; reason: string | null }): string {
  return reason ? `${status} (${reason})` : status;
}

/** Describes the status, and why the callback failed or what comes next. */
export function describeStatus(callback: CallbackSummary & Partial<Pick<CallbackView, 'blockedBy'>>): string {
  const { status, reason, waitingFor, blockedBy } = callback;
  const nextAttemptAt = blockedBy === 'expiry' ? null : callback.nextAttemptAt;
  const clauses = [
    reason && WHY_FAILED[reason],
    status === 'unrouted' && 'no endpoint subscribes to its type',
    status === 'expired' && 'its expiresAt came before an acknowledgement',
    blockedBy ? BLOCKED_BY[blockedBy] : waitingFor && WAITING_FOR[waitingFor],
    nextAttemptAt && `the next attempt is due ${fromNow(nextAttemptAt)}, at ${formatTime(nextAttemptAt)}`,
  ].filter(Boolean);
  return clauses.length > 0 ? `${status}: ${clauses.join('; ')}` : status;
}

export function describeAttempt({ statusCode, error, detail }: AttemptView): string {
  return error ? (detail ?? error) : `${statusCode}, acknowledged`;
}

export function lastResult(last: Pick<CallbackSummary, 'lastStatusCode' | 'lastError'>): string | undefined {
  const error = last.lastError === 'bad_status' ? null : last.lastError;
  return [last.lastStatusCode, error].filter(Boolean).join(' ') || undefined;
}
