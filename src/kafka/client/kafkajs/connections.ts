import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { connect as connectTls } from 'node:tls';
import kafkajs, { type ISocketFactory, type Kafka, type SASLOptions } from 'kafkajs';
import type { Settings } from '../../../config/settings.js';
import { bearerSignIn } from '../../tokens/broker-sign-in.js';
import { oauthBearer } from './oauth-bearer.js';
import './patches.js';
import './session-renewal.js';

const CONNECT_TIMEOUT_MS = 5000;
export const REQUEST_TIMEOUT_MS = 10_000;
const KEEP_ALIVE_MS = 30_000;

/**
 * kafkajs, configured with the brokers' addresses, TLS and SASL. The sockets are opened here so that they can be closed
 * at once, since kafkajs's own `disconnect` waits for every request in flight.
 */
export class Connections {
  readonly kafka: Kafka;
  private readonly sockets = new Set<Socket>();
  private isClosed = false;

  constructor(settings: Settings) {
    const { kafkaBrokers, kafkaTls, kafkaTlsCa, kafkaTlsCert, kafkaTlsKey } = settings;
    const { kafkaSaslMechanism: mechanism, kafkaSaslUsername: username, kafkaSaslPassword: password } = settings;
    const signIn = bearerSignIn(settings);
    const first = Math.floor(Math.random() * kafkaBrokers.length);
    this.kafka = new kafkajs.Kafka({
      clientId: 'callbackd',
      brokers: [...kafkaBrokers.slice(first), ...kafkaBrokers.slice(0, first)],
      ssl: kafkaTls && { ca: kafkaTlsCa, cert: kafkaTlsCert, key: kafkaTlsKey },
      sasl: signIn ? oauthBearer(signIn) : mechanism && ({ mechanism, username, password } as SASLOptions),
      connectionTimeout: CONNECT_TIMEOUT_MS,
      requestTimeout: REQUEST_TIMEOUT_MS,
      // Enough to try each broker once. Callers do any further retrying, because they can report what they wait for.
      retry: { retries: kafkaBrokers.length, initialRetryTime: 50, maxRetryTime: 200 },
      socketFactory: this.openSocket,
      logLevel: kafkajs.logLevel.NOTHING,
    });
  }

  close(): void {
    this.isClosed = true;
    for (const socket of this.sockets) socket.destroy(new Error('the client was closed'));
  }

  private readonly openSocket: ISocketFactory = ({ host, port, ssl, onConnect }) => {
    if (this.isClosed) throw new Error('the client was closed');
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
