import { requireInternal } from './internals.js';

// A broker ends a SASL session when its token expires, or after `connections.max.reauth.ms`. Importing this file makes
// kafkajs open a new connection before that, in place of authenticating again on the old one, which has these faults:
// - It starts a fixed 10 s before the end. With a shorter session, or a token that is near its end, it does so before
//   every request, and the broker refuses more than one in a second.
// - A request that is still being encoded can land in the middle of the exchange, and the broker then hangs up.
// - The principal may not change, but on Amazon MSK it does whenever the role is assumed again.

interface Connection {
  /** From `process.hrtime`. */
  authenticatedAt: [number, number] | null;
  /** In milliseconds, or 0 if the session never ends. */
  sessionLifetime: { toNumber(): number };
  versions: unknown;
  supportAuthenticationProtocol: boolean | null;
  isAuthenticated: (this: Connection) => boolean;
  connect(): Promise<unknown>;
  authenticate(): Promise<void>;
  /** Waits for the answers to the requests in flight. */
  disconnect(): Promise<unknown>;
}

interface ConnectionPool {
  pool: Connection[];
  getConnection: (this: ConnectionPool, index?: number) => Promise<Connection>;
}

/** A connection keeps each of its options in a field of the same name, so one can be made from another. */
const Connection = requireInternal<{ new (options: Connection): Connection; prototype: Connection }>(
  'network/connection',
);
const connectionPool = requireInternal<{ prototype: ConnectionPool }>('network/connectionPool').prototype;
const { getConnection } = connectionPool;
const successors = new WeakMap<Connection, Promise<Connection>>();

Connection.prototype.isAuthenticated = function () {
  return this.authenticatedAt !== null;
};

connectionPool.getConnection = function (index = 0) {
  const connection = this.pool[index]!;
  if (!isHalfSpent(connection)) return getConnection.call(this, index);
  let successor = successors.get(connection);
  if (!successor) {
    successor = replace(this, index).finally(() => successors.delete(connection));
    successors.set(connection, successor);
  }
  return successor;
};

/** The other half is left for the requests in flight, which may be queued at the broker behind a slow one. */
function isHalfSpent({ authenticatedAt, sessionLifetime }: Connection): boolean {
  const lifeMs = authenticatedAt ? sessionLifetime.toNumber() : 0;
  if (lifeMs === 0) return false;
  const [seconds, nanoseconds] = process.hrtime(authenticatedAt!);
  return seconds * 1e3 + nanoseconds / 1e6 >= lifeMs / 2;
}

async function replace({ pool }: ConnectionPool, index: number): Promise<Connection> {
  const old = pool[index]!;
  const { versions, supportAuthenticationProtocol } = old;
  const successor = Object.assign(new Connection(old), { versions, supportAuthenticationProtocol });
  try {
    await successor.connect();
    await successor.authenticate();
  } catch (error) {
    void successor.disconnect();
    throw error;
  }
  pool[index] = successor;
  void old.disconnect();
  return successor;
}
