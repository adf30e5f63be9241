import { type AcceptedCallback, isOpen, isParent } from '../../domain/callback/callback.js';
import type { Command } from '../../domain/callback/input.js';
import { isExpired } from '../../domain/callback/lifecycle.js';
import type { CallbackFamily } from '../../mongo/callbacks/history.js';
import { effectiveState } from './fan-out-state.js';
import { iso } from '../../api/fields.js';

// A worker silently skips a command that would change nothing. These rules let the API tell its caller why instead.

/** Before a command is sent: why the callback's state forbids it, if it does. */
export function whyForbidden(
  family: CallbackFamily,
  command: Command,
  now: number,
  retentionMs: number,
): string | undefined {
  const { callback, children } = family;
  if (command.action !== 'retry') return isOpen(effectiveState(family)) ? undefined : alreadyEnded(family, command);
  if (!isParent(callback.state)) return whyNoRetry(callback, now, retentionMs);
  if (command.url !== undefined)
    return 'A fan-out has an address for each endpoint; give `url` to one of its callbacks';
  const reasons = children.map((child) => whyNoRetry(child, now, retentionMs));
  return reasons.every(Boolean) ? reasons[0] : undefined;
}

/** After a worker has handled a command: why it had no effect, if an attempt in flight ended the callback first. */
export function whyTooLate(family: CallbackFamily, command: Command, dueAt: number, now: number): string | undefined {
  const { callback, children } = family;
  const wasCancelled = [callback, ...children].some(({ state }) => state.status === 'cancelled');
  const missed = command.action === 'cancel' ? !wasCancelled : command.action === 'reschedule' && dueAt > now;
  return missed && !isOpen(effectiveState(family)) ? alreadyEnded(family, command) : undefined;
}

function alreadyEnded(family: CallbackFamily, { action }: Command): string {
  const advice = action === 'cancel' ? '' : '; retry it to start a new round';
  return `It has already ended as ${effectiveState(family).status}, so there is nothing to ${action}${advice}`;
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
