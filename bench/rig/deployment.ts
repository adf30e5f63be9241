import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { pino } from 'pino';
import type { Stack } from '../../src/dev/servers/stack.js';
import { statesOf } from '../../src/mongo/callbacks/documents.js';
import { Mongo } from '../../src/mongo/mongo.js';
import { Flow, type FlowOptions } from './flow.js';
import { type CommandLine, Instance } from './instance.js';
import { meter, residentMb, type Usage } from './meter.js';
import { Producer } from './producer.js';
import { Receivers } from './receivers.js';

/** Another sender, which callbackd is compared with. It reads `BROKERS`, `MONGO_URL`, `PREFIX` and `PARTITIONS`. */
export interface Peer {
  command: CommandLine;
  partitions: number;
}

/** One scenario's service: its instances, with new topics and an empty database, and the receivers that they call. */
export class Deployment {
  readonly producer: Producer;
  readonly mongo: Mongo;
  readonly env: NodeJS.ProcessEnv;
  private readonly instances: Instance[] = [];
  private readonly allReceivers: Receivers[] = [];

  constructor(
    private readonly stack: Stack,
    private readonly folder: string,
  ) {
    const name = `bench${randomBytes(4).toString('hex')}`;
    this.producer = new Producer(stack.kafka.brokers, name);
    this.mongo = new Mongo(stack.mongo.url(name), pino({ enabled: false }));
    this.env = {
      CALLBACKD_KAFKA_BROKERS: stack.kafka.brokers.join(),
      CALLBACKD_MONGODB_URL: stack.mongo.url(name),
      CALLBACKD_TOPIC_PREFIX: name,
      CALLBACKD_API_KEY: randomBytes(24).toString('hex'),
      CALLBACKD_ENCRYPTION_KEY: randomBytes(32).toString('base64'),
      CALLBACKD_ALLOW_NETWORKS: '127.0.0.0/8',
    };
  }

  get residentMb(): number {
    return residentMb(this.instances.map(({ pid }) => pid));
  }

  /** Returns a new deployment on the same servers, with no instance yet. */
  another(): Deployment {
    return new Deployment(this.stack, this.folder);
  }

  /** Starts one more instance, and waits until all are ready. */
  async start(env?: NodeJS.ProcessEnv, role?: string): Promise<void> {
    this.instances.push(await Instance.start(this.folder, { ...this.env, ...env }, role));
    await Promise.all(this.instances.map((instance) => instance.ready()));
  }

  /** Starts a peer in place of callbackd. It is ready once it has delivered a callback. */
  async startPeer({ command, partitions }: Peer): Promise<void> {
    const { env, producer } = this;
    await producer.createTopics({ requested: partitions, outcome: 6 });
    const peerEnv = {
      BROKERS: env.CALLBACKD_KAFKA_BROKERS,
      MONGO_URL: env.CALLBACKD_MONGODB_URL,
      PREFIX: env.CALLBACKD_TOPIC_PREFIX,
      PARTITIONS: String(partitions),
    };
    const instance = await Instance.spawn(this.folder, peerEnv, command);
    this.instances.push(instance);
    await producer.writeAll(await this.flow({ count: 1 }));
    await instance.ready(async () => (await producer.written('outcome')) > 0);
  }

  /** Replaces the instances by one that has this callbackd.yaml. */
  async restartWith(config: string): Promise<void> {
    const file = join(this.folder, `${this.env.CALLBACKD_TOPIC_PREFIX}.yaml`);
    await writeFile(file, config);
    await this.stop();
    await this.start({ CALLBACKD_CONFIG: file });
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    for (const instance of this.instances.splice(0)) {
      await instance.end(signal);
      await rm(instance.logFile);
    }
  }

  async receivers(count = 1): Promise<Receivers> {
    const receivers = await Receivers.start(count);
    this.allReceivers.push(receivers);
    return receivers;
  }

  /** Creates a flow that has receivers of its own. */
  async flow(options: FlowOptions & { receivers?: number }): Promise<Flow> {
    return new Flow(await this.receivers(options.receivers), options);
  }

  /** Calls the API, at a path under `/v1/`. */
  async call<Reply>(method: string, path: string, body?: object): Promise<Reply> {
    const response = await fetch(`${this.instances[0]?.url}/v1/${path}`, {
      method,
      headers: { authorization: `Bearer ${this.env.CALLBACKD_API_KEY}` },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path} was refused: ${await response.text()}`);
    return (await response.json()) as Reply;
  }

  /** GETs a path under `/v1/`, and discards the reply's body, which would cost the driver time to parse. */
  async statusOf(path: string): Promise<number> {
    const headers = { authorization: `Bearer ${this.env.CALLBACKD_API_KEY}` };
    const response = await fetch(`${this.instances[0]?.url}/v1/${path}`, { headers });
    await response.arrayBuffer();
    return response.status;
  }

  /** How many attempts each instance has made. */
  attemptsOfEach(): Promise<number[]> {
    return Promise.all(
      this.instances.map(async ({ url }) => {
        const metrics = await (await fetch(`${url}/metrics`)).text();
        const counts = Array.from(metrics.matchAll(/^callbackd_attempts_total\S* (\d+)/gm), ([, count]) =>
          Number(count),
        );
        return counts.reduce((sum, count) => sum + count, 0);
      }),
    );
  }

  /** How many stored callbacks match a filter on their states. */
  count(filter: object): Promise<number> {
    return statesOf(this.mongo).countDocuments(filter);
  }

  async has(filter: object): Promise<boolean> {
    return (await statesOf(this.mongo).findOne(filter)) !== null;
  }

  /** Flushes the servers' earlier writes to disk, or that would stall what is timed next. */
  async flushToDisk(): Promise<void> {
    await this.mongo.db.admin().command({ fsync: 1 });
    await promisify(execFile)('sync', ['--file-system', this.folder]);
  }

  meter(work: () => Promise<unknown>): Promise<Usage> {
    const pidsOf = (processes: { pid?: number }[]): number[] => processes.map(({ pid }) => pid!);
    const { kafka, mongo } = this.stack;
    const servers = { kafka: pidsOf(kafka.nodes), mongodb: pidsOf(mongo.nodes) };
    return meter({ service: pidsOf(this.instances), ...servers, driver: [process.pid] }, work);
  }

  async close(): Promise<void> {
    await this.stop('SIGKILL');
    for (const receivers of this.allReceivers) receivers.close();
    await Promise.all([this.producer.close(), this.mongo.db.dropDatabase().finally(() => this.mongo.close())]);
  }
}
