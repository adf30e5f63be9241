import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startKafka } from '../../src/dev/servers/kafka.js';
import { startMongo } from '../../src/dev/servers/mongodb.js';
import { startRegistry } from './registry.js';

/**
 * Starts each server that its TEST_ variable does not name. It sets the variables, so later projects reuse the servers.
 */
export default async function startServers() {
  const { env } = process;
  const folder = await mkdtemp(join(tmpdir(), 'callbackd-test-'));
  const [kafka, mongo, registry] = await Promise.all([
    env.TEST_KAFKA_BROKERS ? undefined : startKafka(folder),
    env.TEST_MONGODB_URL ? undefined : startMongo(folder, { args: ['--setParameter=enableTestCommands=1'] }),
    env.TEST_SCHEMA_REGISTRY_URL ? undefined : startRegistry(folder),
  ]);
  if (kafka) env.TEST_KAFKA_BROKERS = kafka.brokers.join();
  if (mongo) env.TEST_MONGODB_URL = mongo.url('');
  if (registry) env.TEST_SCHEMA_REGISTRY_URL = registry.url;

  return async () => {
    await Promise.all([kafka?.kill(), mongo?.kill(), registry?.kill()]);
    await rm(folder, { recursive: true, force: true });
  };
}
