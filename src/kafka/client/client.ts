import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import kafkajs, { type Cluster as Brokers, type ISocketFactory, type Kafka, type SASLOptions } from 'kafkajs';
import type { Settings } from '../../config/settings.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import './kafkajs/patches.js';

export type { Brokers };

const CONNECT_TIMEOUT_MS = 5000;
export const REQUEST_TIMEOUT_MS = 10_000;
const KEEP_ALIVE_MS = 30_000;
/** How soon a writer sees that a topic has been given more partitions. */
const METADATA_MAX_AGE_MS = 30_000;

/** A last resort, well beyond kafkajs's own time-outs, so that no loop can sit silent on a call that never settles. */
export function inTime<T>(call: Promise<T>): Promise<T> {
  return withTimeout(4 * REQUEST_TIMEOUT_MS, call);
}

/**
 * A kafkajs client that can be ended at once. kafkajs's own `disconnect` waits for every request in flight, and after
 * an error its cached metadata can't be trusted, so whoever meets a failure destroys the client and makes another.
 */
export class Client {
  readonly kafka: Kafka;
  private readonly sockets = new Set<Socket>();
  private destroyed = false;

  constructor(
    settings: Settings,
    private readonly onDestroyed?: () => void,
  ) {
    const { kafkaBrokers, kafkaTls, kafkaTlsCa, kafkaTlsCert, kafkaTlsKey } = settings;
    const { kafkaSaslMechanism: mechanism, kafkaSaslUsername: username, kafkaSaslPassword: password } = settings;
    const first = Math.floor(Math.random() * kafkaBrokers.length);
    this.kafka = new kafkajs.Kafka({
      clientId: 'callbackd',
      brokers: [...kafkaBrokers.slice(first), ...kafkaBrokers.slice(0, first)],
      ssl: kafkaTls && { ca: kafkaTlsCa, cert: kafkaTlsCert, key: kafkaTlsKey },
      sasl: mechanism && ({ mechanism, username, password } as SASLOptions),
      connectionTimeout: CONNECT_TIMEOUT_MS,
      requestTimeout: REQUEST_TIMEOUT_MS,
      // Enough to try each broker once. Longer waits are ours, so that they can say why.
      retry: { retries: kafkaBrokers.length, initialRetryTime: 50, maxRetryTime: 200 },
      socketFactory: this.openSocket,
      logLevel: kafkajs.logLevel.NOTHING,
    });
  }

  /**
   * The layer under kafkajs's consumer: metadata and connections, with no group. It shows it only to an assigner.
   * With `readUncommitted`, it gives a partition's end as the high watermark, and not as the last stable offset.
   */
  brokers({ readUncommitted = false } = {}): Brokers {
    let brokers!: Brokers;
    this.kafka.consumer({
      groupId: 'never-joined',
      readUncommitted,
      allowAutoTopicCreation: false,
      metadataMaxAge: METADATA_MAX_AGE_MS,
      partitionAssigners: [
        (context) => {
          brokers = context.cluster;
          return kafkajs.PartitionAssigners.roundRobin(context);
        },
      ],
    });
    return brokers;
  }

  /** Fails every request in flight, and every later one. */
  destroy(): void {
    this.destroyed = true;
    for (const socket of this.sockets) socket.destroy(new Error('the client was closed'));
    this.onDestroyed?.();
  }

  private readonly openSocket: ISocketFactory = ({ host, port, ssl, onConnect }) => {
    if (this.destroyed) throw new Error('the client was closed');
    const socket = ssl
      ? connectTls({ host, port, servername: isIP(host) ? undefined : host, ...ssl }, onConnect)
      : connectTcp({ host, port }, onConnect);
    this.sockets.add(socket);
    // kafkajs leaves Nagle's algorithm on, which can hold a small request back for 40 ms.
    return socket
      .setNoDelay(true)
      .setKeepAlive(true, KEEP_ALIVE_MS)
      .once('close', () => this.sockets.delete(socket));
  };
}
