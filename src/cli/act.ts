import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { CallbackView } from '../modules/callbacks/callbacks.schemas.js';
import { callbackPath, Client } from './client.js';
import { EXIT, CliError } from './cli-error.js';
import { follow } from './follow.js';
import { filled, type JsonOption, operatorCommand } from './options.js';
import { note, say, sayJson, statusStyle } from './output/terminal.js';
import { standing } from './output/words.js';

const ACCEPTED = 202;
/** Longer than any attempt, so a claim that lasts beyond it has lost its worker. */
const ATTEMPT_ENDS_WITHIN_MS = 75_000;

export interface ActOptions extends JsonOption {
  tenant: string;
  wait?: boolean;
}

/** A command that changes one callback. Unlike `get`, it never searches for what was meant. */
export function actCommand(action: string, summary: string, description: string): Command {
  return operatorCommand(action, summary, description)
    .argument('<id>', "the callback's id", filled)
    .option('-t, --tenant <tenant>', 'whose it is', filled, 'default');
}

export async function act(action: string, id: string, options: ActOptions, body: object = {}): Promise<void> {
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

  // The attempt in flight may deliver it, and a script must not take that for a cancel. Each repeat waits 2 s.
  const deadline = Date.now() + ATTEMPT_ENDS_WITHIN_MS;
  let wasInFlight = isInFlight(before);
  while (action === 'cancel' && status === ACCEPTED && (wasInFlight || isInFlight(reply)) && Date.now() < deadline) {
    wasInFlight = isInFlight(reply);
    ({ status, reply } = await client.call<CallbackView>('POST', path, call));
  }

  if (wait) return follow(client, { id, tenant }, { json, before });
  if (status === ACCEPTED) note(`The ${action} is queued. It waits for the attempt in flight, or for a worker.`);
  if (json) sayJson(reply);
  else if (status !== ACCEPTED) say(`${id} is ${standing(reply)}`, statusStyle(reply.status));
}

function isInFlight(callback: CallbackView): boolean {
  return (callback.callbacks ?? [callback]).some(({ waitingFor }) => waitingFor === 'reply');
}
