import type { Connection } from './connection.js';

/**
 * A pool of keep-alive connections, by scope and origin. undici closes those that have been idle for too long. Its own
 * `Pool` is not used, because it searches all of its connections for each request, and can't cancel one that is being
 * opened.
 */
export class IdleConnections {
  private readonly stacks = new Map<string, Connection[]>();
  /** The key of each connection, in order from the longest idle. */
  private readonly keys = new Map<Connection, string>();

  constructor(private maxIdle: number) {}

  /** Forgets the connection when it closes. */
  watch(connection: Connection): void {
    connection.socket.once('close', () => this.forget(connection));
  }

  /** Takes the connection that was used last, so that the extra ones from a burst stay idle and close. */
  take(key: string): Connection | undefined {
    for (;;) {
      const connection = this.stacks.get(key)?.at(-1);
      if (!connection) return undefined;
      this.forget(connection);
      if (!connection.socket.destroyed) return connection;
    }
  }

  put(key: string, connection: Connection): void {
    if (connection.socket.destroyed) return;
    // The close is deferred because this runs inside undici's parser, which must finish with the socket first.
    if (this.maxIdle === 0 || !connection.isReusable) return queueMicrotask(() => connection.close());
    this.shrinkTo(this.maxIdle - 1);
    this.keys.set(connection, key);
    const stack = this.stacks.get(key);
    if (stack) stack.push(connection);
    else this.stacks.set(key, [connection]);
  }

  /** Closes the connections that have been idle for longest, until at most `count` are left. */
  shrinkTo(count: number): void {
    if (this.keys.size <= count) return;
    for (const connection of this.keys.keys()) {
      this.forget(connection);
      connection.close();
      if (this.keys.size <= count) return;
    }
  }

  close(): void {
    this.maxIdle = 0;
    this.shrinkTo(0);
  }

  private forget(connection: Connection): void {
    const key = this.keys.get(connection);
    if (key === undefined) return;
    this.keys.delete(connection);
    const stack = this.stacks.get(key) as Connection[];
    stack.splice(stack.lastIndexOf(connection), 1);
    if (stack.length === 0) this.stacks.delete(key);
  }
}
