import { type AcceptedCallback, isOpen, type State } from '../callback/callback.js';
import { type CommandResult, type IssuedCommand, rescheduledTo, withCommand } from './command-log.js';
import { isAsExpected } from './expectation.js';
import type { Command } from '../callback/input.js';
import { ended, type SaveContext, waiting } from '../callback/lifecycle.js';
import { withNewUrl, withoutUsedUrl } from './new-url.js';
import { isStillWanted } from '../replay/condition.js';

/**
 * Records a command that changes nothing else. It leaves `cause` alone, because the record behind the last save may not
 * have published its ticket or outcome yet.
 */
export function recordCommand(state: State, command: IssuedCommand, result: CommandResult, now: number): State {
  return withCommand({ ...state, version: state.version + 1 }, command, { result, handledAt: now });
}

/** The state that a cancel leaves when it arrives before its request. */
export function stubState(cancel: IssuedCommand, context: SaveContext): State {
  const blank: State = { version: 0, status: 'pending', round: 1, attempts: 0, totalAttempts: 0, firstDueAt: 0 };
  const stub: State = { ...ended(blank, 'cancelled', context), stub: true };
  return withCommand(stub, cancel, { result: 'applied', handledAt: context.now });
}

/** The first state of a callback that was cancelled before its request arrived. It keeps the stub's commands. */
export function cancelledBeforeRequest(draft: State, { commands, forgottenAt }: State, context: SaveContext): State {
  return { ...ended(draft, 'cancelled', context), commands, forgottenAt };
}

/** Returns the state after the command, or undefined if the callback has ended and stays as it is. */
export function applyCommand(
  callback: AcceptedCallback,
  command: IssuedCommand,
  context: SaveContext,
): State | undefined {
  const { state } = callback;
  const handledAt = context.now;
  if (!isOpen(state)) {
    if (command.action !== 'retry' || state.endpoints || !isWanted(command, state)) return undefined;
    const next = newRound(callback, command, context);
    return withCommand(next, command, { result: 'applied', handledAt, newRound: next.round });
  }
  if (!isWanted(command, state))
    return withCommand(unmoved(callback, context), command, { result: 'too_late', handledAt });
  const next =
    command.action === 'cancel'
      ? ended(state, 'cancelled', context)
      : rescheduled(callback, command, context, state.parked === 'lane');
  return withCommand(next, command, { result: 'applied', handledAt });
}

function isWanted({ matched, expected, url }: Command, state: State): boolean {
  if (matched) return isStillWanted(matched, state, url !== undefined);
  return !expected || isAsExpected(expected, state);
}

/** Recording a command raises the version, which makes the ticket stale. So the callback gets a new one, for the same time. */
function unmoved(callback: AcceptedCallback, context: SaveContext): State {
  const { dueAt = context.now, parked } = callback.state;
  return { ...waiting(callback, dueAt, context), parked: parked === 'lane' ? 'lane' : undefined };
}

function newRound(callback: AcceptedCallback, command: IssuedCommand, context: SaveContext): State {
  const { state, accepted } = withoutUsedUrl(callback);
  const round: State = {
    ...state,
    round: state.round + 1,
    attempts: 0,
    reason: undefined,
    firstAttemptAt: undefined,
    finishedAt: undefined,
    last: undefined,
  };
  return rescheduled({ ...callback, state: round }, command, context, accepted.lane !== undefined);
}

function rescheduled(
  callback: AcceptedCallback,
  command: IssuedCommand,
  context: SaveContext,
  waitsForLane: boolean,
): State {
  const { state } = callback;
  const dueAt = dueAfter(command, state, context.now);
  const firstDueAt = state.attempts === 0 ? dueAt : state.firstDueAt;
  const next = waiting({ ...callback, state: { ...state, firstDueAt } }, dueAt, context);
  return withNewUrl(
    { ...next, parked: waitsForLane ? 'lane' : undefined, downMs: undefined },
    command,
    callback.accepted.request.url,
  );
}

function dueAfter(command: IssuedCommand, state: State, now: number): number {
  if (command.action !== 'retry') return rescheduledTo(command, command.at);
  // A replay gives a scheduled callback its new address, but does not change its time.
  return command.matched && state.status === 'scheduled' ? state.firstDueAt : now;
}
