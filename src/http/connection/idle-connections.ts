import type { Connection } from './connection.js';

/**
 * Kept-alive connections, by scope and origin. undici closes one that has been idle for long.
 * Its own `Pool` searches all of its connections for each request, and can't give up one that is being made.
 */
export class IdleConnections {
  private readonly stacks = new Map<string, Connection[]>();
  /** Each connection's key, the longest idle first. */
  private readonly keys = new Map<Connection, string>();

  constructor(private most: number) {}

  /** Forgets the connection when it closes. */
  watch(connection: Connection): void {
    connection.socket.once('close', () => this.forget(connection));
  }

  /** The one used last, so that those a burst left over fall idle. */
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
    // This runs inside undici's parser, which must finish with the socket first.
    if (this.most === 0 || !connection.isReusable) return queueMicrotask(() => connection.close());
    this.shrinkTo(this.most - 1);
    this.keys.set(connection, key);
    const stack = this.stacks.get(key);
    if (stack) stack.push(connection);
    else this.stacks.set(key, [connection]);
  }

  /** Closes those that have been idle for longest. */
  shrinkTo(count: number): void {
    if (this.keys.size <= count) return;
    for (const connection of this.keys.keys()) {
      this.forget(connection);
      connection.close();
      if (this.keys.size <= count) return;
    }
  }

  close(): void {
    this.most = 0;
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
