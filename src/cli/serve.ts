import { setTimeout } from 'node:timers/promises';
import { Command, Option } from 'commander';
import { Failure } from './failure.js';
import { withSettings } from './settings.js';
import { stopSignal } from './stop-signal.js';

const ROLES = ['all', 'worker', 'api'] as const;
/** Above the longest attempt, 60 s, and below the 75 s that a supervisor is told to allow. */
const STOP_WITHIN_MS = 72_000;

export function serveCommand(): Command {
  return new Command('serve')
    .summary('run the service')
    .description('Runs the service against the Kafka and MongoDB in its settings, until SIGTERM or SIGINT.')
    .addOption(
      new Option('--role <role>', 'worker delivers callbacks, api serves /v1 and the console')
        .choices(ROLES)
        .default('all'),
    )
    .addHelpText(
      'after',
      `
Example:
  CALLBACKD_KAFKA_BROKERS=kafka:9092 CALLBACKD_MONGODB_URL=mongodb://mongo/callbackd callbackd serve`,
    )
    .action(({ role }: { role: (typeof ROLES)[number] }) => run(role));
}

async function run(role: (typeof ROLES)[number]): Promise<void> {
  // Before the slow imports, so that a signal during the start is a clean stop too.
  const stopped = stopSignal();
  const served = withSettings(process.env, async (settings) => {
    const { serve } = await import('../service/serve.js');
    const service = await serve(settings, role);
    await stopped;
    await service.close();
    return true;
  });
  if (!(await Promise.race([served, stopped.then(() => setTimeout(STOP_WITHIN_MS, false))]))) {
    throw new Failure('Stopped before all work was saved, as Kafka or MongoDB is away. The next start takes it up.');
  }
}
