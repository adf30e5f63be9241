import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { killChildren } from './servers/child-process.js';
import { type Defer, runLocally } from './run.js';

export function demoCommand(): Command {
  return new Command('demo')
    .summary('watch one callback go through the retry tiers')
    .description(
      'Starts a real Kafka and MongoDB in a temporary folder, installing them if need be, and sends a payment notice ' +
        'to a flaky merchant. Shows each attempt and the outcome, then removes the folder. It reads no settings.',
    )
    .action(async () => {
      const signal = await runLocally(demo);
      if (signal) process.exitCode = 128 + constants.signals[signal];
    });
}

async function demo(defer: Defer): Promise<void> {
  const path = await mkdtemp(join(tmpdir(), 'callbackd-demo-'));
  defer(() => killChildren().then(() => rm(path, { recursive: true, force: true, maxRetries: 3 })));
  const config = join(path, 'callbackd.yaml');
  await writeFile(config, '');

  const { loadSettings } = await import('../config/settings.js');
  const { startLocalService } = await import('./service.js');
  const own = loadSettings({ CALLBACKD_PORT: '0', CALLBACKD_CONFIG: config, CALLBACKD_LOG_LEVEL: 'error' });
  const { settings, failure } = await startLocalService(path, own, defer);
  // The demo keeps no data, so the servers need no clean shutdown.
  defer(killChildren);

  const { showPayment } = await import('./demo-payment.js');
  await Promise.race([showPayment(settings), failure]);
}
