import type { Socket } from 'node:net';
import { Client, type Dispatcher, errors } from 'undici';
import type { Origin } from './address.js';
import { InterimReplies } from './interim-replies.js';

/** An undici client that has this socket and never makes another, which would not have passed the guard. */
export function clientOn(socket: Socket, { host }: Origin): Client {
  let given = false;
  // TLS is the socket's business, so undici need not know of it.
  return new Client(`http://${host}`, {
    headersTimeout: 0,
    bodyTimeout: 0,
    keepAliveMaxTimeout: 60_000,
    maxHeaderSize: 64 * 1024,
    connect(_, callback) {
      const first = !given;
      given = true;
      // undici does not write the request if it is called back at once.
      queueMicrotask(() => (first ? callback(null, socket) : callback(closed(), null)));
    },
  });
}

/** undici would connect again for ever on its own `SocketError`. */
function closed(): Error {
  return Object.assign(new errors.UndiciError('closed'), { code: 'EPIPE' });
}

/** One socket, with one request on it at a time. */
export class Connection {
  private readonly client: Client;
  private readonly interim = new InterimReplies();

  constructor(
    readonly socket: Socket,
    origin: Origin,
  ) {
    this.client = clientOn(socket, origin);
    const push = socket.push.bind(socket);
    socket.push = (chunk: Buffer | null): boolean => {
      if (chunk) this.interim.rewrite(chunk);
      return push(chunk);
    };
  }

  /** Whether any byte has come since the last request. */
  get heard(): boolean {
    return this.interim.heard;
  }

  send(request: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): void {
    this.interim.expect();
    this.client.dispatch(request, handler);
  }

  close(): void {
    this.client.destroy(null, () => undefined);
    this.socket.destroy();
  }
}
