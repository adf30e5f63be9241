import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { initiateReplicaSet } from '../../mongo/replica-set.js';
import { freePort, LOOPBACK } from './ports.js';
import { locate, MONGOD } from './programs.js';
import { Server, Servers } from './server.js';

const REPLICA_SET = 'callbackd';

export interface MongoOptions {
  /** The replica set's name. */
  name?: string;
  /** How many members the replica set has. */
  members?: number;
  /** The first member's port, if that is free. */
  port?: number;
  cacheGb?: number;
  /** More arguments for `mongod`. */
  args?: string[];
}

export class LocalMongo extends Servers {
  constructor(
    nodes: Server[],
    /** `host:port` of each of `nodes`. */
    readonly hosts: string[],
    private readonly name: string,
  ) {
    super(nodes);
  }

  url(database = 'callbackd'): string {
    return `mongodb://${this.hosts.join()}/${database}?replicaSet=${this.name}`;
  }
}

/** Starts a MongoDB replica set on loopback, with its data and logs under `folder`, and waits for its primary. */
export async function startMongo(folder: string, options: MongoOptions = {}): Promise<LocalMongo> {
  const mongod = await locate(MONGOD);
  const { name = REPLICA_SET } = options;
  const nodes: Server[] = [];
  const hosts: string[] = [];
  for (let member = 1; member <= (options.members ?? 1); member++) {
    const home = join(folder, `mongodb-${member}`);
    const port = await freePort(options.port);
    await mkdir(join(home, 'data'), { recursive: true });
    const args = [
      `--dbpath=${join(home, 'data')}`,
      `--bind_ip=${LOOPBACK}`,
      `--port=${port}`,
      `--replSet=${name}`,
      `--wiredTigerCacheSizeGB=${options.cacheGb ?? 0.5}`,
      '--oplogSize=256',
      '--nounixsocket',
      '--setParameter=diagnosticDataCollectionEnabled=false',
      // Otherwise a shutdown lingers for 15 s, for clients to move to another member.
      '--setParameter=shutdownTimeoutMillisForSignaledShutdown=0',
      ...(options.args ?? []),
    ];
    const logFile = join(home, 'server.log');
    nodes.push(new Server({ name: 'MongoDB', command: mongod, args, logFile, readyText: 'Waiting for connections' }));
    hosts.push(`${LOOPBACK}:${port}`);
  }

  const mongo = new LocalMongo(nodes, hosts, name);
  await mongo.start();
  try {
    await initiateReplicaSet(name, hosts);
  } catch (error) {
    await mongo.kill();
    throw error;
  }
  return mongo;
}
