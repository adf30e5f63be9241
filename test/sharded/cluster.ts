import { dirname, join } from 'node:path';
import { realpath } from 'node:fs/promises';
import { MongoClient } from 'mongodb';
import { startMongo } from '../../src/dev/servers/mongodb.js';
import { freePort, LOOPBACK } from '../../src/dev/servers/ports.js';
import { locate, MONGOD } from '../../src/dev/servers/programs.js';
import { Server, Servers } from '../../src/dev/servers/server.js';

const TEST_COMMANDS = '--setParameter=enableTestCommands=1';

/** Starts a config server, two shards and a router. The first shard has three members, so that it can step down. */
export async function startShardedMongo(folder: string) {
  const start = (name: string, role: string, members = 1) =>
    startMongo(join(folder, name), { name, members, cacheGb: 0.25, args: [role, TEST_COMMANDS] });
  const [config, ...shards] = await Promise.all([
    start('config-server', '--configsvr'),
    start('first', '--shardsvr', 3),
    start('second', '--shardsvr'),
  ]);

  const port = await freePort();
  const router = new Server({
    name: 'mongos',
    command: join(dirname(await realpath(await locate(MONGOD))), 'mongos'),
    args: [
      `--configdb=config-server/${config.hosts.join()}`,
      `--bind_ip=${LOOPBACK}`,
      `--port=${port}`,
      '--nounixsocket',
      TEST_COMMANDS,
    ],
    logFile: join(folder, 'mongos.log'),
    readyText: 'Waiting for connections',
  });
  await router.start();

  const url = `mongodb://${LOOPBACK}:${port}/`;
  const client = new MongoClient(url);
  for (const [index, name] of ['first', 'second'].entries()) {
    await client.db('admin').command({ addShard: `${name}/${shards[index].hosts.join()}`, name });
  }
  await client.close();
  const servers = new Servers([router, ...[config, ...shards].flatMap(({ nodes }) => nodes)]);
  return { url, routerLog: router.logFile, firstShardUrl: shards[0].url('admin'), kill: () => servers.kill() };
}
