import type { Command } from 'commander';
import type { CallbackPage, CallbackView } from '../../modules/callbacks/callbacks.schemas.js';
import type { RejectionPage } from '../../modules/rejections/rejections.schemas.js';
import { callbackPath, Client } from '../client.js';
import { EXIT, CliError } from '../cli-error.js';
import { examples, filled, type JsonOption, operatorCommand } from '../options.js';
import { showCallback } from '../output/callbacks.js';
import { note, sayJson } from '../output/terminal.js';
import { moment } from '../output/words.js';

const MOST_CANDIDATES = 10;

export function getCommand(): Command {
  return operatorCommand(
    'get',
    'show a callback and its attempts',
    "Shows a callback, each of its attempts, the receiver's replies, and why they did not count.",
  )
    .argument('<id>', 'its id; or its reference or webhook-id, if only one callback has it', filled)
    .option('-t, --tenant <tenant>', 'whose it is; without this, `default` and then every tenant', filled)
    .addHelpText('after', examples('get pay-1001 --tenant shop-42', 'get order-1001'))
    .action(async (id: string, { tenant, json }: JsonOption & { tenant?: string }) => {
      const client = await Client.open();
      const named = await client.callback({ id, tenant });
      (json ? sayJson : showCallback)(named ?? (await search(client, id, tenant)));
    });
}

async function search(client: Client, q: string, tenant?: string): Promise<CallbackView> {
  const query = { q, tenant, limit: MOST_CANDIDATES };
  const { items } = await client.get<CallbackPage>('callbacks', query);
  const [first, second] = items;
  if (first && !second) return client.get(callbackPath(first.id), { tenant: first.tenant });
  if (second) {
    for (const item of items) note(`${moment(item.requestedAt)}  tenant ${item.tenant}, id ${item.id}: ${item.status}`);
    throw new CliError(`More than one callback goes by "${q}". Give one's id and --tenant.`, EXIT.usage);
  }
  for (const { rejectedAt, reason, message } of (await client.get<RejectionPage>('rejections', query)).items) {
    note(`A request for it was rejected as ${reason} at ${moment(rejectedAt)}: ${message}`);
  }
  const whose = tenant ? ` of the tenant ${tenant}` : '';
  throw new CliError(`No callback${whose} has the id, reference or webhook-id "${q}".`, EXIT.notFound);
}
