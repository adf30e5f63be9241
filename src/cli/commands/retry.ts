import type { Command } from 'commander';
import { act, actCommand, type ActOptions } from '../act.js';
import { examples, filled } from '../options.js';

export function retryCommand(): Command {
  return actCommand(
    'retry',
    'send a callback again, now',
    'Makes the next attempt now. A callback that has ended starts a new round, from the foot of its ladder.',
  )
    .option('--url <url>', 'send it to this address from now on', filled)
    .option('-w, --wait', 'show its attempts until it ends; exit 1 unless it is delivered')
    .addHelpText(
      'after',
      examples('retry pay-1001 --tenant shop-42', 'retry pay-1001 -t shop-42 --url https://shop.example/notify --wait'),
    )
    .action((id: string, options: ActOptions & { url?: string }) => act('retry', id, options, { url: options.url }));
}
