import { type AcceptedCallback, isOpen, type State } from './callback.js';
import type { Command } from './input.js';
import { ended, type SaveContext, waiting } from './lifecycle.js';
import { isStillWanted } from '../replay/condition.js';

const MAX_REMEMBERED_COMMANDS = 100;

/**
 * A command as it was read. `dedupeId` is its `commandId` or else its record's position, and `at` is its record's
 * timestamp.
 */
export interface IssuedCommand extends Command {
  dedupeId: string;
  at: number;
}

export function wasApplied({ commands, forgottenAt }: State, { dedupeId, at }: IssuedCommand): boolean {
  return (forgottenAt !== undefined && at <= forgottenAt) || (commands?.some(({ id }) => id === dedupeId) ?? false);
}

function withCommand(state: State, { dedupeId, at }: IssuedCommand): State {
  const commands = [...(state.commands ?? []), { id: dedupeId, at }];
  const forgotten = commands.length > MAX_REMEMBERED_COMMANDS ? commands.shift() : undefined;
  const forgottenAt = forgotten ? Math.max(forgotten.at, state.forgottenAt ?? 0) : state.forgottenAt;
  return { ...state, commands, forgottenAt };
}

/**
 * Records a command that changes nothing. It leaves `cause` alone, because the record behind the last save may not have
 * published its ticket or outcome yet.
 */
export function recordCommand(state: State, command: IssuedCommand): State {
  return withCommand({ ...state, version: state.version + 1 }, command);
}

/** The state that a cancel leaves when it arrives before its request. */
export function stubState(cancel: IssuedCommand, context: SaveContext): State {
  const blank: State = { version: 0, status: 'pending', round: 1, attempts: 0, totalAttempts: 0, firstDueAt: 0 };
  return withCommand({ ...ended(blank, 'cancelled', context), stub: true }, cancel);
}

/** The first state of a callback that was cancelled before its request arrived. It keeps the stub's commands. */
export function cancelledBeforeRequest(draft: State, { commands, forgottenAt }: State, context: SaveContext): State {
  return { ...ended(draft, 'cancelled', context), commands, forgottenAt };
}

/** Returns the state after the command, or undefined if the command changes nothing. */
export function applyCommand(
  callback: AcceptedCallback,
  command: IssuedCommand,
  context: SaveContext,
): State | undefined {
  const next = isOpen(callback.state)
    ? applyToOpen(callback, command, context)
    : applyToEnded(callback, command, context);
  return next && withCommand(next, command);
}

function isWanted({ matched, url }: Command, state: State): boolean {
  return !matched || isStillWanted(matched, state, url !== undefined);
}

function applyToOpen(callback: AcceptedCallback, command: IssuedCommand, context: SaveContext): State {
  const { state } = callback;
  if (command.action === 'cancel') return ended(state, 'cancelled', context);
  const waitsForLane = state.parked === 'lane';
  if (isWanted(command, state)) return rescheduled(callback, command, context, waitsForLane);
  // Recording the command raises the version, which makes the ticket stale. So the callback needs a new ticket, for the
  // same time.
  return { ...waiting(callback, state.dueAt ?? context.now, context), parked: waitsForLane ? 'lane' : undefined };
}

function applyToEnded(callback: AcceptedCallback, command: IssuedCommand, context: SaveContext): State | undefined {
  const { state, accepted } = callback;
  if (command.action !== 'retry' || state.endpoints || !isWanted(command, state)) return undefined;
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
  return {
    ...waiting({ ...callback, state: { ...state, firstDueAt } }, dueAt, context),
    parked: waitsForLane ? 'lane' : undefined,
    url: command.url ?? state.url,
    sealedUrl: command.url === undefined ? state.sealedUrl : command.sealedUrl,
    host: command.url === undefined ? state.host : new URL(command.url).host,
    downMs: undefined,
  };
}

function dueAfter(command: IssuedCommand, state: State, now: number): number {
  if (command.action !== 'retry') return (command.deliverAt ?? command.at) + (command.delay ?? 0);
  // A replay gives a scheduled callback its new address, but does not change its time.
  return command.matched && state.status === 'scheduled' ? state.firstDueAt : now;
}
