import type { Receipt } from '../../modules/callbacks/callbacks.schemas.js';
import { readJson } from '../../contract/read.js';
import type { Client } from '../client.js';
import { EXIT, CliError } from '../cli-error.js';
import { follow, rejectionsOf } from '../follow.js';
import type { JsonOption } from '../options.js';
import { note, say, sayJson } from '../output/terminal.js';
import { batchesIn } from './file.js';

/** Stands for the id that the service will make up. */
const UNNAMED = 'unnamed-request';

export function showReceipt(receipt: Receipt, json?: boolean): void {
  if (json) sayJson(receipt);
  else say(`${receipt.id} is accepted, for the tenant ${receipt.tenant}`);
}

export async function onlyRequestIn(path: string): Promise<Buffer> {
  const found: Buffer[] = [];
  for await (const batch of batchesIn(path)) if (found.push(...batch.map(({ bytes }) => bytes)) > 1) break;
  if (found[0] && !found[1]) return found[0];
  throw new CliError(`--wait follows one request, but the input has ${found[0] ? 'more' : 'none'}.`, EXIT.usage);
}

export async function sendOne(client: Client, body: Buffer, options: JsonOption & { wait?: boolean }): Promise<void> {
  const { json, wait } = options;
  const named = nameIn(body);
  const stored = named && (await client.callback(named));
  if (stored) {
    const repeat = `${stored.id} was sent before, and is ${stored.status}. An id is sent once: use \`callbackd retry\`.`;
    // What it would wait for is the earlier request's fate, which says nothing of this one's.
    if (wait) throw new CliError(repeat, EXIT.conflict);
    note(repeat);
  }
  const oldRejections = named && wait ? await rejectionsOf(client, named) : [];

  const { reply: receipt } = await client.call<Receipt>('POST', 'callbacks', { body });
  if (!json || !wait) showReceipt(receipt, json);
  if (wait) await follow(client, receipt, { json, oldRejections });
}

/** Nothing if it has no id of its own, or can't be read. The API then says why. */
function nameIn(body: Buffer): Receipt | undefined {
  const input = readJson(body, { defaultId: () => UNNAMED });
  return input.kind === 'request' && input.request.id !== UNNAMED ? input.request : undefined;
}
