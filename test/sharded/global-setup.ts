import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import startServers from '../support/global-setup.js';
import { startShardedMongo } from './cluster.js';

export default async function setUp() {
  const folder = await mkdtemp(join(tmpdir(), 'callbackd-sharded-'));
  const cluster = await startShardedMongo(folder);
  process.env.TEST_MONGODB_URL = cluster.url;
  process.env.TEST_MONGOS_LOG = cluster.routerLog;
  process.env.TEST_FIRST_SHARD_URL = cluster.firstShardUrl;
  const stopServers = await startServers();

  return async () => {
    await Promise.all([stopServers(), cluster.kill()]);
    await rm(folder, { recursive: true, force: true });
  };
}
