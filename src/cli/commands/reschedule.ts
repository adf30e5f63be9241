import type { Command } from 'commander';
import { runAction, callbackActionCommand, type ActionOptions } from '../callback-action.js';
import { CliError, EXIT } from '../cli-error.js';
import { examples, nonEmpty } from '../options.js';

interface RescheduleOptions extends ActionOptions {
  deliverAt?: string;
  delay?: string;
}

export function rescheduleCommand(): Command {
  return callbackActionCommand(
    'reschedule',
    "move an open callback's next attempt",
    'Moves the next attempt, earlier or later. A time that has passed, or at which the callback has expired, is refused.',
  )
    .option('--deliver-at <time>', 'when it is due, such as 2026-03-01T10:00:00+08:00', nonEmpty)
    .option('--delay <duration>', 'added to --deliver-at, or else to now', nonEmpty)
    .addHelpText('after', examples('reschedule close-1001 --tenant shop-42 --delay 10m'))
    .action((id: string, { deliverAt, delay, ...options }: RescheduleOptions) => {
      if (!deliverAt && !delay) throw new CliError('Say when, with --deliver-at or --delay.', EXIT.usage);
      return runAction('reschedule', id, options, { deliverAt, delay });
    });
}
