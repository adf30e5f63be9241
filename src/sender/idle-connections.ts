import type { Connection } from './connection.js';

/** Keeps a burst to many receivers from holding every file descriptor. */
const MAX_IDLE = 4096;

/**
 * Kept-alive connections, by scope and origin. undici closes one that has been idle for long.
 * Its own `Pool` searches all of its connections for each request, and can't give up one that is being made.
 */
export class IdleConnections {
  private readonly stacks = new Map<string, Connection[]>();
  private count = 0;
  private closed = false;

  /** Forgets the connection when it closes. */
  watch(key: string, connection: Connection): void {
    connection.socket.once('close', () => {
      const stack = this.stacks.get(key);
      if (!stack) return;
      const index = stack.indexOf(connection);
      if (index >= 0) this.count -= stack.splice(index, 1).length;
      if (stack.length === 0) this.stacks.delete(key);
    });
  }

  /** The one used last, so that those a burst left over fall idle. */
  take(key: string): Connection | undefined {
    const stack = this.stacks.get(key);
    for (let connection = stack?.pop(); connection; connection = stack?.pop()) {
      this.count--;
      if (!connection.socket.destroyed) return connection;
    }
    return undefined;
  }

  put(key: string, connection: Connection): void {
    if (connection.socket.destroyed) return;
    // This runs inside undici's parser, which must finish with the socket first.
    if (this.closed || this.count >= MAX_IDLE) return queueMicrotask(() => connection.close());
    this.count++;
    const stack = this.stacks.get(key);
    if (stack) stack.push(connection);
    else this.stacks.set(key, [connection]);
  }

  close(): void {
    this.closed = true;
    for (const stack of this.stacks.values()) for (const connection of stack) connection.close();
  }
}
