import { type Command, Option } from 'commander';
import type { CallbackPage } from '../../modules/callbacks/callbacks.schemas.js';
import { Client } from '../client.js';
import { filterOf, type FilterOptions, withFilter } from '../filter.js';
import { positiveInteger, examples, type JsonOption, operatorCommand } from '../options.js';
import { showSummaries } from '../output/callbacks.js';
import { printNote, printJson } from '../output/terminal.js';

const LARGEST_PAGE = 1000;

interface Options extends FilterOptions, JsonOption {
  limit: number;
  all?: boolean;
  cursor?: string;
}

export function listCommand(): Command {
  return withFilter(operatorCommand('list', 'find callbacks', 'Lists the callbacks that match, newest first.'))
    .option('-n, --limit <count>', 'how many at most', positiveInteger, 50)
    .addOption(new Option('--all', 'every one that matches').conflicts('limit'))
    .option('--cursor <cursor>', 'go on from the `next` of an earlier --json')
    .addHelpText('after', examples('list --reference order-1001', 'list --tenant shop-42 --status failed --since 2h'))
    .action(list);
}

async function list(options: Options): Promise<void> {
  const client = await Client.open();
  const wanted = options.all ? Infinity : options.limit;
  const found: CallbackPage = { items: [], next: options.cursor ?? null };
  do {
    const limit = Math.min(wanted - found.items.length, LARGEST_PAGE);
    const query = { ...filterOf(options), limit, cursor: found.next ?? undefined };
    const { items, next } = await client.get<CallbackPage>('callbacks', query);
    found.items.push(...items);
    found.next = next;
  } while (found.next && found.items.length < wanted);

  if (options.json) return printJson(found);
  if (found.items.length === 0) return printNote('No callback matches.');
  showSummaries(found.items);
  if (found.next) printNote('There are more: raise --limit, or use --all.');
}
