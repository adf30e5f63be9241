import { setTimeout } from 'node:timers/promises';
import { Command, Option } from 'commander';
import type { Role } from '../../app/serve.js';
import { CliError } from '../cli-error.js';
import { examples } from '../options.js';
import { stopSignal } from '../stop-signal.js';

const ROLES: Role[] = ['all', 'worker', 'api'];

/** Above the longest attempt, 60 s, and below the 75 s that a supervisor is told to allow. */
const STOP_WITHIN_MS = 72_000;

export function serveCommand(): Command {
  const role = new Option('--role <role>', 'a worker delivers callbacks; api serves /v1 and the console');
  return new Command('serve')
    .summary('run the service')
    .description('Runs the service against the Kafka and MongoDB in its settings, until SIGTERM or SIGINT.')
    .addOption(role.choices(ROLES).default('all'))
    .addHelpText('after', examples('serve', 'serve --role worker'))
    .action((options: { role: Role }) => run(options.role));
}

async function run(role: Role): Promise<void> {
  // Before the slow imports, so that a signal during the start is a clean stop too.
  const stopped = stopSignal();
  const gaveUp = stopped.then(() => setTimeout(STOP_WITHIN_MS, true));
  if (await Promise.race([serveUntil(stopped, role), gaveUp])) {
    throw new CliError('Stopped before all work was saved, as Kafka or MongoDB is away. The next start takes it up.');
  }
}

async function serveUntil(stopped: Promise<unknown>, role: Role): Promise<void> {
  const { environment, loadSettings } = await import('../../config/settings.js');
  // Tracing reads the OTEL variables for itself, and those may stand in `.env` too.
  const settings = loadSettings(Object.assign(process.env, environment()), { toServe: true });
  const { serve } = await import('../../app/serve.js');
  const service = await serve(settings, role);
  await stopped;
  await service.close();
}
