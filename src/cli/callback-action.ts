import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { CallbackView } from '../modules/callbacks/callbacks.schemas.js';
import { callbackPath, Client } from './client.js';
import { EXIT, CliError } from './cli-error.js';
import { follow } from './follow.js';
import { nonEmpty, type JsonOption, operatorCommand } from './options.js';
import { printNote, print, printJson, statusStyle } from './output/terminal.js';
import { describeStatus } from './output/format.js';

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
  const path = `${callbackPath(id)}/${action}`;
  const call = { query: { tenant }, body: { ...body, commandId: randomUUID() } };
  let { status, reply } = await client.call<CallbackView>('POST', path, call);

  // The attempt in flight may deliver the callback, and a script must not take that for a successful cancel. So the
  // call is repeated until that attempt has ended. The API holds each call for 2 s.
  const deadline = Date.now() + ATTEMPT_ENDS_WITHIN_MS;
  let wasInFlight = isInFlight(before);
  while (action === 'cancel' && status === ACCEPTED && (wasInFlight || isInFlight(reply)) && Date.now() < deadline) {
    wasInFlight = isInFlight(reply);
    ({ status, reply } = await client.call<CallbackView>('POST', path, call));
  }

  if (wait) return follow(client, { id, tenant }, { json, before });
  if (status === ACCEPTED) printNote(`The ${action} is queued. It waits for the attempt in flight, or for a worker.`);
  if (json) printJson(reply);
  else if (status !== ACCEPTED) print(`${id} is ${describeStatus(reply)}`, statusStyle(reply.status));
}

function isInFlight(callback: CallbackView): boolean {
  return (callback.callbacks ?? [callback]).some(({ waitingFor }) => waitingFor === 'reply');
}
