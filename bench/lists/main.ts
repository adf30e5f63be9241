import { randomBytes } from 'node:crypto';
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { DAY } from '../../src/domain/text/duration.js';
import { flushOutput, printNote, print } from '../../src/cli/output/terminal.js';
import { stopSignal } from '../../src/cli/stop-signal.js';
import { type Stack, startStack } from '../../src/dev/servers/stack.js';
import { MongoOpenCallbacks } from '../../src/mongo/callbacks/open-callbacks.js';
import { CallbackStore } from '../../src/mongo/callbacks/store.js';
import { Mongo } from '../../src/mongo/mongo.js';
import { prepareSearch } from '../../src/mongo/search/indexes.js';
import { createLogger } from '../../src/telemetry/logger.js';
import { machine } from '../report.js';
import { Instance } from '../rig/instance.js';
import { mixedReplies, store, TENANTS } from './callbacks.js';
import { measureIndexCost } from './index-cost.js';
import { type Api, timeDryRuns, timePages } from './pages.js';

const SPAN_MS = 20 * DAY;
const CACHE_GB = 2;

const { count } = new Command('npm run bench:lists --')
  .description("Stores a million callbacks, times each filter's first page, and measures what the search indexes cost.")
  .option('--count <callbacks>', 'how many to store', Number, 1_000_000)
  .parse()
  .opts<{ count: number }>();

function apiOf(url: string, key: string): Api {
  return async (path, body) => {
    const init = { method: body ? 'POST' : 'GET', headers: { authorization: `Bearer ${key}` } };
    const response = await fetch(`${url}/v1/${path}`, { ...init, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json() as never;
  };
}

async function measure(stack: Stack, folder: string): Promise<void> {
  const mongo = new Mongo(stack.mongo.url(), createLogger({ logLevel: 'warn' }));
  await Promise.all([prepareSearch(mongo), new MongoOpenCallbacks(mongo).prepare()]);
  const callbacks = new CallbackStore(mongo, 30 * DAY);
  const first = Date.now() - SPAN_MS;
  printNote(`Storing ${count} callbacks…`);
  await store(callbacks, [0, count], mixedReplies, (n) => first + Math.floor((n / count) * SPAN_MS));

  const key = randomUUID();
  // With no worker, nothing is sent to the made-up hosts, and no background job adds to the documents that are read.
  const instance = await Instance.start(
    folder,
    {
      CALLBACKD_KAFKA_BROKERS: stack.kafka.brokers.join(),
      CALLBACKD_MONGODB_URL: stack.mongo.url(),
      CALLBACKD_ENCRYPTION_KEY: randomBytes(32).toString('base64'),
      CALLBACKD_API_KEY: key,
    },
    'api',
  );
  print(`${count} callbacks of ${TENANTS + 2} tenants; ${machine()}; MongoDB's cache is ${CACHE_GB} GiB`);
  await timePages(apiOf(instance.url, key), mongo, first + DAY);
  await timeDryRuns(apiOf(instance.url, key), mongo);
  await instance.end('SIGTERM');
  await stack.kafka.kill();

  const pids = stack.mongo.nodes.map(({ pid }) => pid!);
  await measureIndexCost(mongo, callbacks, pids, count, Math.ceil(count / 40));
}

const folder = await mkdtemp(join(tmpdir(), 'callbackd-bench-'));
let stack: Stack | undefined;
try {
  stack = await startStack(folder, { mongo: { cacheGb: CACHE_GB } });
  await Promise.race([measure(stack, folder), stopSignal().then(() => (process.exitCode = 1))]);
} finally {
  await stack?.kill();
  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
}
await flushOutput();
process.exit();
