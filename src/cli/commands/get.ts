import type { Command } from 'commander';
import type { CallbackPage, CallbackView } from '../../modules/callbacks/callbacks.schemas.js';
import type { RejectionPage } from '../../modules/rejections/rejections.schemas.js';
import { callbackPath, Client } from '../client.js';
import { EXIT, CliError } from '../cli-error.js';
import { examples, nonEmpty, type JsonOption, operatorCommand } from '../options.js';
import { showCallback } from '../output/callbacks.js';
import { printNote, printJson } from '../output/terminal.js';
import { formatTime } from '../output/format.js';

const MAX_CANDIDATES = 10;

export function getCommand(): Command {
  return operatorCommand(
    'get',
    'show a callback and its attempts',
    "Shows a callback, each of its attempts, the receiver's replies, and why they did not count.",
  )
    .argument('<id>', 'its id; or its reference or webhook-id, if only one callback has it', nonEmpty)
    .option('-t, --tenant <tenant>', 'whose it is; without this, `default` and then every tenant', nonEmpty)
    .addHelpText('after', examples('get pay-1001 --tenant shop-42', 'get order-1001'))
    .action(async (id: string, { tenant, json }: JsonOption & { tenant?: string }) => {
      const client = await Client.open();
      const named = await client.callback({ id, tenant });
      (json ? printJson : showCallback)(named ?? (await search(client, id, tenant)));
    });
}

async function search(client: Client, q: string, tenant?: string): Promise<CallbackView> {
  const query = { q, tenant, limit: MAX_CANDIDATES };
  const found = (await client.get<CallbackPage>('callbacks', query)).items;
  // A number also finds the orders with that number, which must not make an exact match ambiguous.
  const exact = found.filter(({ id, reference }) => id === q || reference === q);
  const items = exact.length > 0 ? exact : found;
  const [first, second] = items;
  if (first && !second) return client.get(callbackPath(first.id), { tenant: first.tenant });
  if (second) {
    for (const item of items)
      printNote(`${formatTime(item.requestedAt)}  tenant ${item.tenant}, id ${item.id}: ${item.status}`);
    throw new CliError(`More than one callback goes by "${q}". Give one's id and --tenant.`, EXIT.usage);
  }
  for (const { rejectedAt, reason, message } of (await client.get<RejectionPage>('rejections', query)).items) {
    printNote(`A request for it was rejected as ${reason} at ${formatTime(rejectedAt)}: ${message}`);
  }
  const ofTenant = tenant ? ` of the tenant ${tenant}` : '';
  throw new CliError(`No callback${ofTenant} has the id, reference or webhook-id "${q}".`, EXIT.notFound);
}
