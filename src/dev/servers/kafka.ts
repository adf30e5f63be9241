import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from './child-process.js';
import { fromMaven } from './maven.js';
import { freePort, LOOPBACK } from './ports.js';
import { JAVA, locate } from './programs.js';
import { Server, Servers } from './server.js';

const VERSION = '4.4.0';
const CLUSTER_ID = 'callbackd-local-kafkaA';
export const QUICK_AND_SMALL = [
  '-Xms128m',
  '-Xmx768m',
  '-XX:+UseSerialGC',
  '-XX:TieredStopAtLevel=1',
  '-XX:-UsePerfData',
];
const LOGGING = ['defaultLogLevel=warn', 'log.kafka.server.KafkaRaftServer=info', 'showDateTime=true'];

type Protocol = 'PLAINTEXT' | 'SSL' | 'SASL_PLAINTEXT' | 'SASL_SSL';

export interface KafkaOptions {
  /** The number of brokers. Each is a controller too. */
  brokers?: number;
  /** The first broker's port, if that is free. */
  port?: number;
  /** Listeners in addition to the plain one, by name, as in `{ SECURE: 'SASL_SSL' }`. */
  listeners?: Record<string, Protocol>;
  /** Broker properties, which win over the defaults. */
  properties?: Record<string, string | number | boolean>;
  /** More arguments for `kafka-storage format`, such as `--add-scram`. */
  formatArgs?: string[];
  /** Replaces the default JVM options, which favour a quick start over throughput. */
  javaOptions?: string[];
}

/** Each listener's port on one broker. */
type Ports = Record<string, number>;

export class LocalKafka extends Servers {
  constructor(
    nodes: Server[],
    private readonly ports: Ports[],
  ) {
    super(nodes);
  }

  /** The addresses of the plain listener. Broker `n + 1` is `brokers[n]` and `nodes[n]`. */
  get brokers(): string[] {
    return this.listener('PLAINTEXT');
  }

  listener(name: string): string[] {
    return this.ports.map((ports) => `${LOOPBACK}:${ports[name]}`);
  }
}

/** Starts Apache Kafka in KRaft mode on loopback, with its data and logs under `folder`. */
export async function startKafka(folder: string, options: KafkaOptions = {}): Promise<LocalKafka> {
  const [java, jars] = await Promise.all([locate(JAVA), installKafka()]);
  const jvm = [
    ...(options.javaOptions ?? QUICK_AND_SMALL),
    ...LOGGING.map((setting) => `-Dorg.slf4j.simpleLogger.${setting}`),
    '-cp',
    join(jars, '*'),
  ];
  const protocols = { PLAINTEXT: 'PLAINTEXT', CONTROLLER: 'PLAINTEXT', ...options.listeners };
  const cluster: Ports[] = [];
  for (let index = 0; index < (options.brokers ?? 1); index++) {
    const ports: Ports = {};
    for (const name in protocols) ports[name] = await freePort(name === 'PLAINTEXT' ? options.port : undefined);
    cluster.push(ports);
  }

  const nodes = cluster.map(async (ports, index) => {
    const home = join(folder, `kafka-${index + 1}`);
    const file = join(home, 'server.properties');
    const properties = {
      'node.id': index + 1,
      'log.dirs': join(home, 'data'),
      ...listenerProperties(protocols, ports),
      ...clusterProperties(cluster),
      ...options.properties,
    };
    await mkdir(home, { recursive: true });
    await writeFile(file, propertiesFile(properties));
    const format = ['format', '--ignore-formatted', '-t', CLUSTER_ID, '-c', file, ...(options.formatArgs ?? [])];
    await run(java, [...jvm, 'kafka.tools.StorageTool', ...format]);
    return new Server({
      name: 'Kafka',
      command: java,
      args: [...jvm, 'kafka.Kafka', file],
      logFile: join(home, 'server.log'),
      readyText: 'Kafka Server started',
    });
  });
  const kafka = new LocalKafka(await Promise.all(nodes), cluster);
  await kafka.start();
  return kafka;
}

export function installKafka(): Promise<string> {
  return fromMaven({
    name: `kafka-${VERSION}`,
    title: `Apache Kafka ${VERSION}`,
    artifacts: [
      { groupId: 'org.apache.kafka', artifactId: 'kafka_2.13', version: VERSION },
      // Kafka logs nothing without an SLF4J binding.
      { groupId: 'org.slf4j', artifactId: 'slf4j-simple', version: '1.7.36' },
    ],
  });
}

function listenerProperties(protocols: Record<string, string>, ports: Ports): Record<string, string> {
  const names = Object.keys(protocols);
  return {
    listeners: names.map((name) => `${name}://${LOOPBACK}:${ports[name]}`).join(),
    'listener.security.protocol.map': names.map((name) => `${name}:${protocols[name]}`).join(),
    'controller.listener.names': 'CONTROLLER',
    'inter.broker.listener.name': 'PLAINTEXT',
  };
}

function clusterProperties(cluster: Ports[]): Record<string, string | number | boolean> {
  const replicas = Math.min(cluster.length, 3);
  const inSync = Math.max(replicas - 1, 1);
  return {
    'process.roles': 'broker,controller',
    'controller.quorum.voters': cluster.map((ports, index) => `${index + 1}@${LOOPBACK}:${ports.CONTROLLER}`).join(),
    'default.replication.factor': replicas,
    'min.insync.replicas': inSync,
    'offsets.topic.replication.factor': replicas,
    'offsets.topic.num.partitions': 3,
    'transaction.state.log.replication.factor': replicas,
    'transaction.state.log.min.isr': inSync,
    'transaction.state.log.num.partitions': 1,
    'group.initial.rebalance.delay.ms': 0,
    'auto.create.topics.enable': false,
    'log.cleaner.dedupe.buffer.size': 8 << 20,
    'log.segment.delete.delay.ms': 1000,
  };
}

/** Java reads these files as Latin-1 with backslash escapes, and a folder's name may hold anything. */
function propertiesFile(properties: Record<string, string | number | boolean>): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return Object.entries(properties)
    .map(([name, value]) => `${name}=${String(value).replace(/[^ -~]|\\/g, escape)}\n`)
    .join('');
}
