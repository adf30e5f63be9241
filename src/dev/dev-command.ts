import { resolve } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import type { Settings } from '../config/settings.js';
import { announceDev } from '../config/dev-environment.js';
import { freePort, isFree } from './servers/ports.js';
import { EXIT, CliError } from '../cli/cli-error.js';
import { type Defer, invocation, runLocally } from './run.js';
import { examples, nonEmpty } from '../cli/options.js';
import { printFields } from '../cli/output/table.js';
import { print } from '../cli/output/terminal.js';

/** These settings are ignored, because they name the servers that `dev` replaces with its own. */
const REPLACED = /^CALLBACKD_(?:KAFKA_|MONGODB_URL|CREATE_TOPICS|URL$)/;

interface Options {
  data: string;
  port?: string;
  sample?: boolean;
}

export function devCommand(): Command {
  return new Command('dev')
    .summary('run the service on a local Kafka and MongoDB')
    .description(
      'Starts a real Kafka and MongoDB on this machine, installing them if need be, then the service, until Ctrl-C. ' +
        'It may call loopback addresses, and the other commands find it without any setting.',
    )
    .option('--data <folder>', 'where the data lasts between runs', nonEmpty, '.callbackd')
    .option('--port <port>', 'of the API and the console (default: 8080, or a free one if that is taken)', portNumber)
    .option('--sample', 'keep sending payment notices to sample merchants, some of which fail')
    .addHelpText('after', examples('dev', 'dev --sample', 'dev --data /tmp/trial --port 9000'))
    .action(async (options: Options) => {
      await runLocally((defer) => dev(options, defer));
    });
}

function portNumber(text: string): string {
  if (/^\d+$/.test(text) && Number(text) < 2 ** 16) return text;
  throw new InvalidArgumentError('Write a number up to 65535; 0 takes a free port.');
}

async function dev(options: Options, defer: Defer): Promise<void> {
  const own = await ownSettings(options);
  const sample = options.sample ? await import('./sample/portal.js') : undefined;
  own.config ??= await sample?.sampleConfigIn(resolve(options.data));
  const { startLocalService } = await import('./service.js');
  const { startMerchants } = await import('./sample/server.js');
  const { settings, folder, failure } = await startLocalService(resolve(options.data), own, defer);

  const merchants = await startMerchants(folder.saved.ports.merchants);
  await folder.savePorts({ merchants: merchants.port });
  if (options.sample) {
    const { startTraffic } = await import('./sample/traffic.js');
    defer(await startTraffic(settings, merchants));
  }
  defer(
    await announceDev({
      CALLBACKD_URL: settings.url,
      CALLBACKD_API_KEY: folder.saved.apiKey,
      CALLBACKD_API_KEY_FILE: '',
      CALLBACKD_ENCRYPTION_KEY: settings.encryptionKey.map((key) => key.toString('base64')).join(),
      CALLBACKD_ENCRYPTION_KEY_FILE: '',
      CALLBACKD_KAFKA_BROKERS: settings.kafkaBrokers.join(),
      CALLBACKD_MONGODB_URL: settings.mongodbUrl,
      CALLBACKD_TOPIC_PREFIX: settings.topicPrefix,
    }),
  );

  const portalLink = await sample?.samplePortalLink(settings);
  print('callbackd is running. Ctrl-C stops it.', 'bold');
  print();
  printFields([
    ['Console', `${settings.url}/#key=${folder.saved.apiKey}`],
    ['Portal', portalLink],
    ['API key', folder.saved.apiKey],
    ['Kafka', `${settings.kafkaBrokers.join()}, topic ${settings.topicPrefix}.requested`],
    ['MongoDB', settings.mongodbUrl],
    ['Data', folder.path],
  ]);
  print();
  print('In another terminal, send a callback to a sample merchant that fails the first attempt:');
  print();
  print(`  ${invocation()} send ${merchants.url('trial', '/notify')} --body '{"order":1001}' --wait`);
  print();
  await failure;
}

async function ownSettings({ port, sample }: Options): Promise<Settings> {
  const { environment, loadSettings } = await import('../config/settings.js');
  const { loadConfigFile } = await import('../config/config-file.js');
  const env = Object.fromEntries(Object.entries(environment()).filter(([name]) => !REPLACED.test(name)));
  env.CALLBACKD_PORT = port ?? env.CALLBACKD_PORT;
  // The sample's log would scroll the sign-in link away.
  if (sample) env.CALLBACKD_LOG_LEVEL ||= 'error';

  // The settings are checked now, so that a mistake is not reported only after the wait for Kafka.
  const settings = loadSettings(env);
  loadConfigFile(settings.config, settings.topicPrefix);
  if (!env.CALLBACKD_PORT) return { ...settings, port: await freePort(settings.port) };
  await checkPort(settings);
  return settings;
}

async function checkPort({ port, host }: Settings): Promise<void> {
  const free = await isFree(port, host).catch(({ message }: Error) => {
    throw new CliError(
      `Can't listen (${message}). Name another port with --port, or check CALLBACKD_HOST.`,
      EXIT.usage,
    );
  });
  if (!free) throw new CliError(`Port ${port} is taken. Name another with --port.`, EXIT.usage);
}
