import { setTimeout } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { type Role, ROLES } from '../../app/roles.js';
import { CliError } from '../cli-error.js';
import { examples } from '../options.js';
import { stopSignal } from '../stop-signal.js';

/** Longer than the longest attempt (60 s), and shorter than the grace period that the docs ask for (75 s). */
const STOP_WITHIN_MS = 72_000;

export function serveCommand(): Command {
  const role = new Option(
    '--role <role>',
    'a worker delivers callbacks; api serves /v1, the console and the portal; portal serves only the portal',
  );
  return new Command('serve')
    .summary('run the service')
    .description('Runs the service against the Kafka and MongoDB in its settings, until SIGTERM or SIGINT.')
    .addOption(role.choices(Object.keys(ROLES)).default('all'))
    .addHelpText('after', examples('serve', 'serve --role worker'))
    .action((options: { role: Role }) => run(options.role));
}

async function run(role: Role): Promise<void> {
  // Listens for signals before the slow imports, so that one that comes during the start also stops cleanly.
  const stopped = stopSignal();
  const timedOut = stopped.then(() => setTimeout(STOP_WITHIN_MS, true));
  if (await Promise.race([serveUntil(stopped, role), timedOut])) {
    throw new CliError(
      'Stopped before all work was saved, as Kafka or MongoDB is unavailable. The next start resumes it.',
    );
  }
}

async function serveUntil(stopped: Promise<unknown>, role: Role): Promise<void> {
  const { environment, loadSettings } = await import('../../config/settings.js');
  // `.env` is copied into `process.env`, because OpenTelemetry reads its OTEL variables from there.
  const settings = loadSettings(Object.assign(process.env, environment()), { toServe: true });
  const { serve } = await import('../../app/serve.js');
  const service = await serve(settings, role);
  await stopped;
  await service.close();
}
