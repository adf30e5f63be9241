import { type AcceptedCallback, isOpen, isParent } from '../../domain/callback/callback.js';
import type { Command } from '../../domain/callback/input.js';
import { isExpired } from '../../domain/callback/lifecycle.js';
import type { CallbackFamily } from '../../mongo/callbacks/history.js';
import { stateOf } from './callbacks.views.js';
import { iso } from '../../api/views/time.js';

// A worker passes over a command that changes nothing. A person who asks is told why instead.

/** Why the callback's state forbids the command, if it does. */
export function whyForbidden(
  family: CallbackFamily,
  command: Command,
  now: number,
  retentionMs: number,
): string | undefined {
  const { callback, children } = family;
  if (command.action !== 'retry') return isOpen(stateOf(family)) ? undefined : tooLate(family, command);
  if (!isParent(callback.state)) return whyNoRetry(callback, now, retentionMs);
  if (command.url !== undefined)
    return 'A fan-out has an address for each endpoint; give `url` to one of its callbacks';
  const reasons = children.map((child) => whyNoRetry(child, now, retentionMs));
  return reasons.every(Boolean) ? reasons[0] : undefined;
}

/** A worker has taken the command. Says so if the callback had ended by then, as it may by the attempt in flight. */
export function whyTooLate(family: CallbackFamily, command: Command, dueAt: number, now: number): string | undefined {
  const { callback, children } = family;
  const wasCancelled = [callback, ...children].some(({ state }) => state.status === 'cancelled');
  const missed = command.action === 'cancel' ? !wasCancelled : command.action === 'reschedule' && dueAt > now;
  return missed && !isOpen(stateOf(family)) ? tooLate(family, command) : undefined;
}

function tooLate(family: CallbackFamily, { action }: Command): string {
  const advice = action === 'cancel' ? '' : '; retry it to start a new round';
  return `It has already ended as ${stateOf(family).status}, so there is nothing to ${action}${advice}`;
}

function whyNoRetry({ accepted, state }: AcceptedCallback, now: number, retentionMs: number): string | undefined {
  const advice = 'send a new request, with a new id';
  if (state.erased) return `It has been erased, so there is nothing to send; ${advice}`;
  if (state.endpoints) return `No endpoint subscribed to it when it came; ${advice}`;
  if (isExpired(accepted, now))
    return `No attempt may start after its expiresAt, ${iso(accepted.request.expiresAt!)}; ${advice}`;
  if (now - (state.finishedAt ?? now) >= retentionMs) return `It has outlived the retention; ${advice}`;
  return undefined;
}
