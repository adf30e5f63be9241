import type { Command } from 'commander';
import { runAction, callbackActionCommand, type ActionOptions } from '../callback-action.js';
import { examples } from '../options.js';

export function cancelCommand(): Command {
  return callbackActionCommand(
    'cancel',
    'end an open callback',
    'Ends an open callback, after the attempt in flight if it has one. Exits 4 if that attempt ends it first.',
  )
    .addHelpText('after', examples('cancel pay-1001 --tenant shop-42'))
    .action((id: string, options: ActionOptions) => runAction('cancel', id, options));
}
