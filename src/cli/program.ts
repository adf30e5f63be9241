import { existsSync, readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { EXIT, Failure } from './failure.js';
import { serveCommand } from './serve.js';

function program(): Command {
  const { version, description } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8')) as {
    version: string;
    description: string;
  };
  const root = new Command('callbackd').description(description).version(version).exitOverride();
  for (const command of [serveCommand()]) root.addCommand(command.copyInheritedSettings(root));
  return root;
}

export async function run(argv: string[]): Promise<never> {
  if (existsSync('.env')) process.loadEnvFile();
  try {
    await program().parseAsync(argv);
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
    else if (error instanceof Failure) {
      console.error(error.message);
      process.exitCode = error.exitCode;
    } else throw error;
  }
  process.exit();
}
