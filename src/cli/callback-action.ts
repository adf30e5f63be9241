import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { CallbackView } from '../modules/callbacks/callbacks.schemas.js';
import { callbackPath, Client } from './client.js';
import { EXIT, CliError } from './cli-error.js';
import { follow } from './follow.js';
import { nonEmpty, type JsonOption, operatorCommand } from './options.js';
import { printNote, print, printJson, statusStyle } from './output/terminal.js';
import { showSummaries } from './output/callbacks.js';
import { describeStatus } from './output/format.js';
import { poll } from './poll.js';

const ACCEPTED = 202;
/** This is longer than any attempt, so a claim that lasts beyond it has lost its worker. */
const ATTEMPT_ENDS_WITHIN_MS = 75_000;

export interface ActionOptions extends JsonOption {
  tenant: string;
  wait?: boolean;
}

/** Defines a command that changes one callback. Unlike `get`, it needs the exact id and tenant, and never searches. */
export function callbackActionCommand(action: string, summary: string, description: string): Command {
  return operatorCommand(action, summary, description)
    .argument('<id>', "the callback's id", nonEmpty)
    .option('-t, --tenant <tenant>', 'whose it is', nonEmpty, 'default');
}

export async function runAction(action: string, id: string, options: ActionOptions, body: object = {}): Promise<void> {
  const { tenant, json, wait } = options;
  const client = await Client.open();
  const before = await client.callback({ id, tenant });
  if (!before) {
    const hint = 'Check --tenant; `callbackd get` searches every tenant';
    throw new CliError(`The tenant ${tenant} has no callback "${id}". ${hint}.`, EXIT.notFound);
  }
  const commandId = randomUUID();
  const post = () =>
    client.call<CallbackView>('POST', `${callbackPath(id)}/${action}`, {
      query: { tenant },
      body: { ...body, commandId },
    });
  if (wait) {
    await post().catch(unlessDelivered);
    return follow(client, { id, tenant }, { json, retry: { commandId, attemptsBefore: before.totalAttempts } });
  }

  let { status, reply } = await post();
  // The attempt in flight may deliver the callback, and a script must not take that for a successful cancel or
  // reschedule. Once a worker has handled the command, a repeat of the call gives its result.
  const mayBeTooLate = status === ACCEPTED && action !== 'retry' && (isInFlight(before) || isInFlight(reply));
  if (mayBeTooLate && (await untilHandled(client, reply, commandId))) ({ status, reply } = await post());

  if (status === ACCEPTED) printNote(`The ${action} is queued. It waits for the attempt in flight, or for a worker.`);
  if (json) printJson(reply);
  else if (status !== ACCEPTED) showResult(reply);
}

/** A retry that an acknowledgement has overtaken is no failure for someone who waits for the delivery. */
function unlessDelivered(error: unknown): void {
  if (!(error instanceof CliError) || error.code !== 'already_delivered') throw error;
}

/** Returns false if no worker has handled the command in the time that any attempt takes. */
function untilHandled(client: Client, { id, tenant }: CallbackView, commandId: string): Promise<boolean> {
  printNote('An attempt is in flight. Waiting for it to end…');
  const deadline = Date.now() + ATTEMPT_ENDS_WITHIN_MS;
  return poll(async () => {
    const callback = await client.callback({ id, tenant });
    if (callback?.commands.some((command) => command.commandId === commandId)) return true;
    return Date.now() < deadline ? undefined : false;
  });
}

/** A command may be in time for some of a fan-out's callbacks and too late for others, so each is shown. */
function showResult(callback: CallbackView): void {
  print(`${callback.id} is ${describeStatus(callback)}`, statusStyle(callback.status));
  if (callback.callbacks?.length) showSummaries(callback.callbacks);
}

function isInFlight(callback: CallbackView): boolean {
  return (callback.callbacks ?? [callback]).some(({ waitingFor }) => waitingFor === 'reply');
}
