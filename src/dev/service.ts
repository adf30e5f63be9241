import { setTimeout as sleep } from 'node:timers/promises';
import { loadSettings, type Settings } from '../config/settings.js';
import { DataFolder } from './data-folder.js';
import { startStack } from './servers/stack.js';
import { EXIT, CliError } from '../cli/cli-error.js';
import { printNote } from '../cli/output/terminal.js';
import type { Defer } from './run.js';

const LOOPBACK_NETWORKS = ['127.0.0.0/8', '::1/128'];
const READY_WITHIN_MS = 120_000;
/** How long a stop waits for attempts in flight. An attempt that is cut off is made again after the next start. */
const FINISH_WITHIN_MS = 10_000;

export interface LocalService {
  /** The service's settings, in which `url` is where it listens. */
  settings: Settings;
  folder: DataFolder;
  /** Rejects if Kafka or MongoDB exits by itself. */
  failure: Promise<never>;
}

/** Starts Kafka and MongoDB under `path`, then the service on them with `own` settings, and waits until it is ready. */
export async function startLocalService(path: string, own: Settings, defer: Defer): Promise<LocalService> {
  const folder = await DataFolder.open(path).catch(throwUnavailable);
  const { apiKey, encryptionKey, ports } = folder.saved;
  printNote('Starting Kafka and MongoDB…');
  const [stack, { serve }] = await Promise.all([
    startStack(path, { kafka: { port: ports.kafka }, mongo: { port: ports.mongodb } }).catch(throwUnavailable),
    import('../app/serve.js'),
  ]);
  defer(() => stack.stop());
  await folder.savePorts({ kafka: portOf(stack.kafka.brokers), mongodb: portOf(stack.mongo.hosts) });

  const settings: Settings = {
    ...own,
    kafkaBrokers: stack.kafka.brokers,
    mongodbUrl: stack.mongo.url(),
    apiKey: [apiKey, ...own.apiKey],
    encryptionKey: [...loadSettings({ CALLBACKD_ENCRYPTION_KEY: encryptionKey }).encryptionKey, ...own.encryptionKey],
    allowNetworks: [...own.allowNetworks, ...LOOPBACK_NETWORKS],
  };
  printNote('Starting callbackd…');
  const service = await serve(settings, 'all');
  const ended = Promise.race(stack.nodes.map((node) => node.ended()));
  defer(() => Promise.race([service.close(), ended, sleep(FINISH_WITHIN_MS)]));

  const failure = ended.then((message) => throwUnavailable({ message }));
  await Promise.race([untilReady(service.url), failure]);
  return { settings: { ...settings, url: service.url }, folder, failure };
}

function throwUnavailable({ message }: { message: string }): never {
  throw new CliError(message, EXIT.unavailable);
}

function portOf([address = '']: string[]): number {
  return Number(address.split(':')[1]);
}

async function untilReady(url: string): Promise<void> {
  for (const deadline = Date.now() + READY_WITHIN_MS; ; await sleep(100)) {
    const response = await fetch(`${url}/readyz`);
    const reasons = await response.text();
    if (response.ok) return;
    if (Date.now() > deadline) throwUnavailable({ message: `callbackd did not get ready: ${reasons}` });
  }
}
