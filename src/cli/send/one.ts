import type { Receipt } from '../../modules/callbacks/callbacks.schemas.js';
import { readJson } from '../../contract/read.js';
import type { Client } from '../client.js';
import { EXIT, CliError } from '../cli-error.js';
import { follow, rejectionsOf } from '../follow.js';
import type { JsonOption } from '../options.js';
import { printNote, print, printJson } from '../output/terminal.js';
import { batchesIn } from './file.js';

/** A placeholder for the id that the service will generate. */
const UNNAMED = 'unnamed-request';

export function showReceipt(receipt: Receipt, json?: boolean): void {
  if (json) printJson(receipt);
  else print(`${receipt.id} is accepted, for the tenant ${receipt.tenant}`);
}

export async function onlyRequestIn(path: string): Promise<Buffer> {
  const found: Buffer[] = [];
  for await (const batch of batchesIn(path)) if (found.push(...batch.map(({ bytes }) => bytes)) > 1) break;
  if (found[0] && !found[1]) return found[0];
  throw new CliError(`--wait follows one request, but the input has ${found[0] ? 'more' : 'none'}.`, EXIT.usage);
}

export async function sendOne(client: Client, body: Buffer, options: JsonOption & { wait?: boolean }): Promise<void> {
  const { json, wait } = options;
  const named = idAndTenantOf(body);
  const stored =
    named &&
    (await client.callback(named).catch((error: unknown) => {
      // A key with the role `send` may not look, and need not unless it is to wait.
      if (wait || !(error instanceof CliError) || error.exitCode !== EXIT.denied) throw error;
    }));
  if (stored) {
    const repeat = `${stored.id} was sent before, and is ${stored.status}. An id is sent once: use \`callbackd retry\`.`;
    // `--wait` would follow the earlier request, whose result says nothing about this one.
    if (wait) throw new CliError(repeat, EXIT.conflict);
    printNote(repeat);
  }
  const oldRejections = named && wait ? await rejectionsOf(client, named) : [];

  const { reply: receipt } = await client.call<Receipt>('POST', 'callbacks', { body });
  if (!json || !wait) showReceipt(receipt, json);
  if (wait) await follow(client, receipt, { json, oldRejections });
}

/** Returns undefined if the request has no id of its own, or is invalid, in which case the API says why. */
function idAndTenantOf(body: Buffer): Receipt | undefined {
  const input = readJson(body, { defaultId: () => UNNAMED });
  return input.kind === 'request' && input.request.id !== UNNAMED ? input.request : undefined;
}
