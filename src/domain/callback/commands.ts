import { type AcceptedCallback, isOpen, type State } from './callback.js';
import type { Command } from './input.js';
import { ended, type SaveContext, waiting } from './lifecycle.js';
import { isStillWanted } from '../replay/condition.js';

const REMEMBERED = 100;

/** A command as it was read: `mark` is its `commandId`, else its cause, and `at` its record's timestamp. */
export interface IssuedCommand extends Command {
  mark: string;
  at: number;
}

export function wasApplied({ commands, forgottenAt }: State, { mark, at }: IssuedCommand): boolean {
  return (forgottenAt !== undefined && at <= forgottenAt) || (commands?.some(({ id }) => id === mark) ?? false);
}

function listed(state: State, { mark, at }: IssuedCommand): State {
  const commands = [...(state.commands ?? []), { id: mark, at }];
  const forgotten = commands.length > REMEMBERED ? commands.shift() : undefined;
  const forgottenAt = forgotten ? Math.max(forgotten.at, state.forgottenAt ?? 0) : state.forgottenAt;
  return { ...state, commands, forgottenAt };
}

/** A command that changes nothing leaves `cause` alone: the record behind it may still owe its follow-up. */
export function noted(state: State, command: IssuedCommand): State {
  return listed({ ...state, version: state.version + 1 }, command);
}

/** What a cancel leaves when it comes before its request. */
export function stubState(cancel: IssuedCommand, moment: SaveContext): State {
  const blank: State = { version: 0, status: 'pending', round: 1, attempts: 0, totalAttempts: 0, firstDueAt: 0 };
  return listed({ ...ended(blank, 'cancelled', moment), stub: true }, cancel);
}

/** The first state of a callback that was cancelled before its request came, with the commands that did it. */
export function cancelledBeforehand(draft: State, { commands, forgottenAt }: State, moment: SaveContext): State {
  return { ...ended(draft, 'cancelled', moment), commands, forgottenAt };
}

/** Nothing if the command changes nothing. */
export function commanded(callback: AcceptedCallback, command: IssuedCommand, moment: SaveContext): State | undefined {
  const next = isOpen(callback.state) ? ofOpen(callback, command, moment) : ofEnded(callback, command, moment);
  return next && listed(next, command);
}

function isWanted({ matched, url }: Command, state: State): boolean {
  return !matched || isStillWanted(matched, state, url !== undefined);
}

function ofOpen(callback: AcceptedCallback, command: IssuedCommand, moment: SaveContext): State {
  const { state } = callback;
  if (command.action === 'cancel') return ended(state, 'cancelled', moment);
  const inLine = state.parked === 'lane';
  if (isWanted(command, state)) return moved(callback, command, moment, inLine);
  // Even noting the command raises the version, which voids the ticket. So it needs a new one, for the same time.
  return { ...waiting(callback, state.dueAt ?? moment.now, moment), parked: inLine ? 'lane' : undefined };
}

function ofEnded(callback: AcceptedCallback, command: IssuedCommand, moment: SaveContext): State | undefined {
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
  return moved({ ...callback, state: round }, command, moment, accepted.lane !== undefined);
}

function moved(callback: AcceptedCallback, command: IssuedCommand, moment: SaveContext, inLine: boolean): State {
  const { state } = callback;
  const dueAt = dueAfter(command, state, moment.now);
  const firstDueAt = state.attempts === 0 ? dueAt : state.firstDueAt;
  return {
    ...waiting({ ...callback, state: { ...state, firstDueAt } }, dueAt, moment),
    parked: inLine ? 'lane' : undefined,
    url: command.url ?? state.url,
    sealedUrl: command.url === undefined ? state.sealedUrl : command.sealedUrl,
    host: command.url === undefined ? state.host : new URL(command.url).host,
    downMs: undefined,
  };
}

function dueAfter(command: IssuedCommand, state: State, now: number): number {
  if (command.action !== 'retry') return (command.deliverAt ?? command.at) + (command.delay ?? 0);
  // A replay gives a scheduled callback its new address, and leaves it its time.
  return command.matched && state.status === 'scheduled' ? state.firstDueAt : now;
}
