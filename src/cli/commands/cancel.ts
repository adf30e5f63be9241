import type { Command } from 'commander';
import { act, actCommand, type ActOptions } from '../act.js';
import { examples } from '../options.js';

export function cancelCommand(): Command {
  return actCommand(
    'cancel',
    'end an open callback',
    'Ends an open callback, after the attempt in flight if it has one. Exits 4 if that attempt ends it first.',
  )
    .addHelpText('after', examples('cancel pay-1001 --tenant shop-42'))
    .action((id: string, options: ActOptions) => act('cancel', id, options));
}
