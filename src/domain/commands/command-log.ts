import type { State } from '../callback/callback.js';
import type { Command } from '../callback/input.js';

// A callback remembers its latest commands. That shows people who did what, and keeps a command from being applied twice.

const MAX_REMEMBERED_COMMANDS = 100;

/** The kinds of principal, and the two sources of commands that have no principal. */
export const ISSUER_KINDS = ['key', 'user', 'merchant', 'system', 'replay', 'producer'] as const;
export interface Issuer {
  kind: (typeof ISSUER_KINDS)[number];
  name: string;
}

/** Kafka does not tell a consumer who wrote a record. */
const PRODUCER: Issuer = { kind: 'producer', name: 'producer' };

export const COMMAND_RESULTS = ['applied', 'too_late'] as const;
export type CommandResult = (typeof COMMAND_RESULTS)[number];

/**
 * A command as it was read. `dedupeId` is its `commandId` or else its record's position, and `at` is its record's
 * timestamp.
 */
export interface IssuedCommand extends Command {
  dedupeId: string;
  at: number;
}

export interface Handling {
  result: CommandResult;
  /** By the worker's clock, like the times of attempts. A record's own timestamp may be wrong. */
  handledAt: number;
  /** The round that a retry started. */
  newRound?: number;
}

export interface HandledCommand extends Handling, Pick<Command, 'action' | 'bodyHash'> {
  id: string;
  at: number;
  by: Issuer;
  /** The time that a reschedule asked for. */
  dueAt?: number;
}

/** Format 1 stored only a command's id and timestamp. */
export type LoggedCommand = Pick<HandledCommand, 'id' | 'at'> & Partial<HandledCommand>;

export function isDescribed(logged: LoggedCommand): logged is HandledCommand {
  return logged.action !== undefined;
}

export function findCommand({ commands }: Pick<State, 'commands'>, id: string | undefined): LoggedCommand | undefined {
  return commands?.find((logged) => logged.id === id);
}

export function wasHandled(state: State, { dedupeId, at }: IssuedCommand): boolean {
  return (state.forgottenAt !== undefined && at <= state.forgottenAt) || findCommand(state, dedupeId) !== undefined;
}

/** The time that a reschedule asks for. `at` is when it was written. */
export function rescheduledTo({ deliverAt, delay = 0 }: Command, at: number): number {
  return (deliverAt ?? at) + delay;
}

export function withCommand(state: State, command: IssuedCommand, handling: Handling): State {
  const { dedupeId: id, at, action, bodyHash } = command;
  const by = command.by ?? (command.matched ? { kind: 'replay', name: id } : PRODUCER);
  const dueAt = action === 'reschedule' ? rescheduledTo(command, at) : undefined;
  const commands = [...(state.commands ?? []), { id, at, action, by, dueAt, bodyHash, ...handling }];
  const forgotten = commands.length > MAX_REMEMBERED_COMMANDS ? commands.shift() : undefined;
  const forgottenAt = forgotten ? Math.max(forgotten.at, state.forgottenAt ?? 0) : state.forgottenAt;
  return { ...state, commands, forgottenAt };
}
