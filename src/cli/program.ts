import { Command, CommanderError } from 'commander';
import { PACKAGE } from '../config/package.js';
import { SettingsError } from '../config/settings-error.js';
import { cancelCommand } from './commands/cancel.js';
import { doctorCommand } from './commands/doctor.js';
import { getCommand } from './commands/get.js';
import { keysCommand } from './commands/keys.js';
import { listCommand } from './commands/list.js';
import { pauseCommand, resumeCommand } from './commands/pause.js';
import { replayCommand } from './commands/replay.js';
import { rescheduleCommand } from './commands/reschedule.js';
import { retryCommand } from './commands/retry.js';
import { sendCommand } from './commands/send.js';
import { serveCommand } from './commands/serve.js';
import { shardCommand } from './commands/shard.js';
import { sourcesCommand } from './commands/sources.js';
import { tailCommand } from './commands/tail.js';
import { tenantsCommand } from './commands/tenants.js';
import { tiersCommand } from './commands/tiers.js';
import { topicsCommand } from './commands/topics.js';
import { EXIT, EXIT_HELP, CliError } from './cli-error.js';
import { flushOutput, printNote } from './output/terminal.js';

const COMMANDS = {
  'Run it:': [serveCommand, shardCommand],
  'Callbacks:': [sendCommand, getCommand, listCommand, cancelCommand, rescheduleCommand, retryCommand, replayCommand],
  'Merchants:': [tenantsCommand],
  'Stop and restart sending:': [pauseCommand, resumeCommand],
  'Access:': [keysCommand],
  'Watch and check:': [tiersCommand, tailCommand, doctorCommand, topicsCommand, sourcesCommand],
};

const FINDING_THE_SERVICE = `
Commands find the service by CALLBACKD_URL and CALLBACKD_API_KEY, from the
environment or .env. Beside a running \`callbackd dev\` they need neither.
`;

function program(devCommands: (() => Command)[]): Command {
  const groups = { ...COMMANDS, 'Run it:': [...devCommands, ...COMMANDS['Run it:']] };
  const root = new Command('callbackd').description(PACKAGE.description).version(PACKAGE.version).exitOverride();
  for (const [heading, commands] of Object.entries(groups)) {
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

/**
 * `devCommands` are passed in because the development stack imports the command line, and so can't be imported here.
 */
export async function run(argv: string[], devCommands: (() => Command)[]): Promise<never> {
  try {
    await program(devCommands).parseAsync(argv);
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
    else if (error instanceof CliError) {
      printNote(error.message);
      process.exitCode = error.exitCode;
    } else if (error instanceof SettingsError) {
      error.message.split('\n').forEach(printNote);
      process.exitCode = EXIT.usage;
    } else throw error;
  }
  await flushOutput();
  process.exit();
}
