import { type Command, Option } from 'commander';
import type { CallbackPage } from '../../modules/callbacks/callbacks.schemas.js';
import { Client } from '../client.js';
import { filterOf, type FilterOptions, withFilter } from '../filter.js';
import { positiveInteger, examples, type JsonOption, operatorCommand } from '../options.js';
import { showSummaries } from '../output/callbacks.js';
import { printNote, printJson } from '../output/terminal.js';
import { printCsv } from '../output/csv.js';
import { poll } from '../poll.js';

const LARGEST_PAGE = 1000;

interface Options extends FilterOptions, JsonOption {
  limit: number;
  all?: boolean;
  cursor?: string;
  csv?: boolean;
}

export function listCommand(): Command {
  return withFilter(operatorCommand('list', 'find callbacks', 'Lists the callbacks that match, newest first.'))
    .option('-n, --limit <count>', 'how many at most', positiveInteger, 50)
    .addOption(new Option('--all', 'every one that matches').conflicts('limit'))
    .option('--cursor <cursor>', 'go on from the `next` of an earlier --json')
    .addOption(new Option('--csv', 'print CSV, for a spreadsheet').conflicts('json'))
    .addHelpText(
      'after',
      examples(
        'list --reference order-1001',
        'list --tenant shop-42 --status failed --since 2h',
        'list --status failed --ended-since 1d --all --csv > failed.csv',
      ),
    )
    .action(list);
}

async function list(options: Options): Promise<void> {
  const client = await Client.open();
  const wanted = options.all ? Infinity : options.limit;
  const found: CallbackPage = { items: [], next: options.cursor ?? null };
  let count = 0;
  do {
    const limit = Math.min(wanted - count, LARGEST_PAGE);
    const query = { ...filterOf(options), limit, cursor: found.next ?? undefined };
    const getPage = (): Promise<CallbackPage> => client.get('callbacks', query);
    // An export that has begun waits out a 429 or a restart, since half a file is of no use.
    const { items, next } = await (count === 0 ? getPage() : poll(getPage));
    // CSV is written page by page, so that an export of millions takes little memory.
    if (options.csv) await printCsv(items, { header: count === 0 });
    else found.items.push(...items);
    count += items.length;
    found.next = next;
  } while (found.next && count < wanted);

  if (options.json) return printJson(found);
  if (count === 0) return printNote('No callback matches.');
  if (!options.csv) showSummaries(found.items);
  if (found.next) printNote('There are more: raise --limit, or use --all.');
}
