import { Command, CommanderError } from 'commander';
import { PACKAGE } from '../config/package.js';
import { SettingsError } from '../config/settings-error.js';
import { cancelCommand } from './cancel.js';
import { demoCommand } from './demo.js';
import { devCommand } from './dev.js';
import { doctorCommand } from './doctor.js';
import { EXIT, EXIT_HELP, Failure } from './failure.js';
import { getCommand } from './get.js';
import { listCommand } from './list.js';
import { replayCommand } from './replay.js';
import { retryCommand } from './retry.js';
import { sendCommand } from './send.js';
import { serveCommand } from './serve.js';
import { tailCommand } from './tail.js';
import { flushed, note } from './terminal.js';
import { tiersCommand } from './tiers.js';
import { topicsCommand } from './topics.js';

const COMMANDS = {
  'Run it:': [demoCommand, devCommand, serveCommand],
  'Callbacks:': [sendCommand, getCommand, listCommand, cancelCommand, retryCommand, replayCommand],
  'Watch and check:': [tiersCommand, tailCommand, doctorCommand, topicsCommand],
};

const FINDING_THE_SERVICE = `
Commands find the service by CALLBACKD_URL and CALLBACKD_API_KEY, from the
environment or .env. Beside a running \`callbackd dev\` they need neither.
`;

function program(): Command {
  const root = new Command('callbackd').description(PACKAGE.description).version(PACKAGE.version).exitOverride();
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    root.commandsGroup(heading);
    for (const make of commands) {
      const command = make().copyInheritedSettings(root);
      root.addCommand(command.showHelpAfterError(`(see \`callbackd ${command.name()} --help\`)`));
    }
  }
  return root
    .helpCommand('help [command]', "show a command's options")
    .addHelpText('after', FINDING_THE_SERVICE + EXIT_HELP);
}

export async function run(argv: string[]): Promise<never> {
  try {
    await program().parseAsync(argv);
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
    else if (error instanceof Failure) {
      note(error.message);
      process.exitCode = error.exitCode;
    } else if (error instanceof SettingsError) {
      error.message.split('\n').forEach(note);
      process.exitCode = EXIT.usage;
    } else throw error;
  }
  await flushed();
  process.exit();
}
