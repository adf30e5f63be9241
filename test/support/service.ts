import { randomBytes } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MongoClient } from 'mongodb';
import { freePort } from '../../src/dev/servers/ports.js';
import { Instance } from './instance.js';
import { databaseUrl, servers, uniqueName } from './servers.js';
import { type Consumed, Topics } from './topics.js';
import { type WaitOptions, until } from './until.js';

export const KEYS = {
  admin: 'admin-key-for-tests-0123456789abcdef',
  operate: 'operate-key-for-tests-0123456789abcdef',
  read: 'read-key-for-tests-0123456789abcdef',
};

interface InstanceOptions {
  /** Environment variables by their full names, which override the defaults. `undefined` unsets one. */
  env?: NodeJS.ProcessEnv;
  role?: 'all' | 'worker' | 'api' | 'portal';
  /** If false, the start returns as soon as the process is spawned. */
  ready?: boolean;
}

interface ServiceOptions extends InstanceOptions {
  /** The text of callbackd.yaml. */
  config?: string;
  /** The topic prefix, for a test that creates topics before the start. */
  prefix?: string;
  /**
   * Creates `requested` first, as an operator might, so that its records keep the timestamps that the test gives them.
   */
  producerTimestamps?: boolean;
  /** A test's own servers, in place of the shared ones. `close` leaves these alone, since they may be down. */
  brokers?: string[];
  mongodbUrl?: string;
}

/**
 * A callbackd with its own topic prefix and database. The object is also the first instance, and `another` adds more.
 */
export class Service extends Instance {
  readonly prefix: string;
  readonly topics: Topics;
  /** Every JSON outcome so far, including repeats. */
  readonly outcomes: Record<string, any>[] = [];
  /** The outcomes' Kafka records, with keys, headers and bytes. Avro outcomes are included. */
  readonly outcomeRecords: Consumed[] = [];
  /** The records of the `rejected` topic so far. */
  readonly rejected: Consumed[] = [];
  private readonly others: Instance[] = [];
  private readonly mongo: MongoClient;
  private readonly watching: Promise<void>;

  constructor(
    folder: string,
    port: number,
    private readonly options: ServiceOptions,
  ) {
    const { prefix = uniqueName(), brokers = servers.brokers } = options;
    const mongodbUrl = databaseUrl(prefix, options.mongodbUrl);
    const env = {
      CALLBACKD_KAFKA_BROKERS: brokers.join(),
      CALLBACKD_TOPIC_PREFIX: prefix,
      CALLBACKD_MONGODB_URL: mongodbUrl,
      CALLBACKD_PORT: String(port),
      CALLBACKD_API_KEY: KEYS.admin,
      CALLBACKD_API_KEY_OPERATE: KEYS.operate,
      CALLBACKD_API_KEY_READ: KEYS.read,
      CALLBACKD_ALLOW_NETWORKS: '127.0.0.0/8',
      CALLBACKD_ENCRYPTION_KEY: randomBytes(32).toString('base64'),
      ...options.env,
    };
    super(env, folder, options.role);
    this.prefix = prefix;
    this.mongo = new MongoClient(mongodbUrl);
    this.topics = new Topics(brokers, prefix);
    this.watching = this.topics.watch(['outcome', 'rejected'], (record) => this.collect(record));
    this.watching.catch(() => {});
  }

  get db() {
    return this.mongo.db();
  }

  /** Produces to `requested`. An object goes as JSON, keyed by its id; a string or Buffer goes as it is, with no key. */
  async produce(...records: (Record<string, unknown> | string | Buffer)[]) {
    const messages = records.map((record) =>
      typeof record === 'string' || Buffer.isBuffer(record)
        ? { value: record }
        : { key: (record.orderingKey ?? record.id)?.toString(), value: JSON.stringify(record) },
    );
    await this.topics.send('requested', messages);
  }

  /** Waits for the first outcome with this id, or with all of these fields. */
  async outcome(match: string | Record<string, unknown>, options?: WaitOptions) {
    const fields = Object.entries(typeof match === 'string' ? { id: match } : match);
    await this.watching;
    return until(() => this.outcomes.find((outcome) => fields.every(([name, value]) => outcome[name] === value)), {
      what: `the outcome ${JSON.stringify(match)}`,
      ...options,
    });
  }

  /** Starts another instance on the same topics and database. */
  async another({ env, role, ready }: InstanceOptions = {}) {
    const instance = new Instance({ ...this.env, CALLBACKD_PORT: String(await freePort()), ...env }, this.folder, role);
    this.others.push(instance);
    await instance.start({ ready });
    return instance;
  }

  /** Kills every instance and deletes what they stored. */
  async close() {
    await Promise.all([this, ...this.others].map((instance) => instance.kill()));
    await Promise.all([
      this.topics.close({ keep: this.options.brokers !== undefined }),
      this.options.mongodbUrl === undefined && this.db.dropDatabase(),
      rm(this.folder, { recursive: true, force: true }),
    ]).finally(() => this.mongo.close());
  }

  private collect(record: Consumed) {
    if (record.topic.endsWith('.rejected')) return void this.rejected.push(record);
    this.outcomeRecords.push(record);
    const isAvro = record.value?.[0] === 0;
    if (!isAvro) this.outcomes.push(JSON.parse(String(record.value)));
  }
}

/** Starts the built `callbackd serve` and waits until it is ready. */
export async function startService(options: ServiceOptions = {}): Promise<Service> {
  const folder = await mkdtemp(join(tmpdir(), 'callbackd-service-'));
  if (options.config) await writeFile(join(folder, 'callbackd.yaml'), options.config);
  const service = new Service(folder, await freePort(), options);
  try {
    if (options.producerTimestamps) await service.topics.create({ requested: {} });
    await service.start(options);
  } catch (error) {
    await service.close();
    throw error;
  }
  return service;
}
