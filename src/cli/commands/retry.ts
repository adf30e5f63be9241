import type { Command } from 'commander';
import { runAction, callbackActionCommand, type ActionOptions } from '../callback-action.js';
import { examples, nonEmpty } from '../options.js';

interface RetryOptions extends ActionOptions {
  url?: string;
  once?: boolean;
  includeDelivered?: boolean;
}

export function retryCommand(): Command {
  return callbackActionCommand(
    'retry',
    'send a callback again, now',
    'Makes the next attempt now. A callback that has ended starts a new round, from the first step of its ladder. ' +
      'Of a fan-out, the endpoints that have acknowledged are left out, unless all have.',
  )
    .option('--url <url>', 'send it to this address: from now on, or for an endpoint in this round only', nonEmpty)
    .option('--once', 'use --url in this round only')
    .option('--include-delivered', 'of a fan-out, also send to the endpoints that have acknowledged')
    .option('-w, --wait', 'show its attempts until it ends; exit 1 unless it is delivered')
    .addHelpText(
      'after',
      examples('retry pay-1001 --tenant shop-42', 'retry pay-1001 -t shop-42 --url https://shop.example/notify --wait'),
    )
    .action((id: string, { url, once, includeDelivered, ...options }: RetryOptions) =>
      runAction('retry', id, options, { url, once, includeDelivered }),
    );
}
