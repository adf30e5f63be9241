import type { Command } from 'commander';
import { runAction, callbackActionCommand, type ActionOptions } from '../callback-action.js';
import { examples, nonEmpty } from '../options.js';

export function retryCommand(): Command {
  return callbackActionCommand(
    'retry',
    'send a callback again, now',
    'Makes the next attempt now. A callback that has ended starts a new round, from the first step of its ladder.',
  )
    .option('--url <url>', 'send it to this address from now on', nonEmpty)
    .option('-w, --wait', 'show its attempts until it ends; exit 1 unless it is delivered')
    .addHelpText(
      'after',
      examples('retry pay-1001 --tenant shop-42', 'retry pay-1001 -t shop-42 --url https://shop.example/notify --wait'),
    )
    .action((id: string, options: ActionOptions & { url?: string }) =>
      runAction('retry', id, options, { url: options.url }),
    );
}
