import type { Socket } from 'node:net';
import { Client, type Dispatcher, errors } from 'undici';
import type { Origin } from '../address.js';
import { SendFailure } from '../failure.js';
import type { ReplyFields } from '../reply/head.js';
import { MAX_HEAD_BYTES, ReplyNormalizer } from '../reply/normalizer.js';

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
  private reply = new ReplyNormalizer();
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
      try {
        // Chunk extensions and trailers are in no body, and could go on without end.
        if (this.received > this.mostToReceive) throw new SendFailure('bad_reply', 'the reply does not end');
        const strict = this.reply.rewrite(chunk);
        return strict.length === 0 || push(strict);
      } catch (error) {
        socket.destroy(error as Error);
        return false;
      }
    };
  }

  /** Whether any byte has come since the last request. */
  get heard(): boolean {
    return this.received > 0;
  }

  /** The header fields of the reply, which undici is not given. */
  get fields(): ReplyFields {
    return this.reply.head?.fields ?? {};
  }

  /** After a malformed reply, bytes that were meant for it could be taken for the next. */
  get isReusable(): boolean {
    return !this.reply.malformed;
  }

  send(request: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler, maxBodyBytes: number): void {
    this.received = 0;
    this.mostToReceive = 2 * (MAX_HEAD_BYTES + maxBodyBytes);
    this.reply = new ReplyNormalizer();
    this.client.dispatch(request, handler);
  }

  close(): void {
    this.client.destroy(GIVEN_UP, () => undefined);
    this.socket.destroy();
  }
}
