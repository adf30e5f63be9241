import type { Socket } from 'node:net';
import { Client, type Dispatcher, errors } from 'undici';
import type { Origin } from './address.js';
import { Failure } from './failure.js';
import { InterimReplies } from './interim-replies.js';

const MAX_HEAD_BYTES = 64 * 1024;
/** Unless the receiver names a time. With undici's own 4 s, what each burst opened has closed before the next. */
const KEEP_IDLE_MS = 20_000;
/** One for all, or undici would make and format a stack trace for each time-out. */
const GIVEN_UP = new errors.ClientDestroyedError();

/** An undici client that has this socket and never makes another, which would not have passed the guard. */
export function clientOn(socket: Socket, { host }: Origin): Client {
  let given = false;
  // TLS is the socket's business, so undici need not know of it.
  return new Client(`http://${host}`, {
    headersTimeout: 0,
    bodyTimeout: 0,
    keepAliveTimeout: KEEP_IDLE_MS,
    keepAliveMaxTimeout: 60_000,
    maxHeaderSize: MAX_HEAD_BYTES,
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
  private received = 0;
  private mostToReceive = 0;

  constructor(
    readonly socket: Socket,
    origin: Origin,
  ) {
    this.client = clientOn(socket, origin);
    const push = socket.push.bind(socket);
    socket.push = (chunk: Buffer | null): boolean => {
      if (!chunk) return push(chunk);
      this.received += chunk.length;
      // 1xx replies, blank lines and chunk extensions are in no body, and undici would read them without end.
      if (this.received > this.mostToReceive) socket.destroy(new Failure('bad_reply', 'the reply does not end'));
      this.interim.rewrite(chunk);
      return push(chunk);
    };
  }

  /** Whether any byte has come since the last request. */
  get heard(): boolean {
    return this.received > 0;
  }

  send(request: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler, maxBodyBytes: number): void {
    this.received = 0;
    this.mostToReceive = 2 * (MAX_HEAD_BYTES + maxBodyBytes);
    this.interim.expect();
    this.client.dispatch(request, handler);
  }

  close(): void {
    this.client.destroy(GIVEN_UP, () => undefined);
    this.socket.destroy();
  }
}
