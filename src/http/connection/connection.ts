import type { Socket } from 'node:net';
import { Client, type Dispatcher, errors } from 'undici';
import type { Origin } from '../address.js';
import { SendFailure } from '../failure.js';
import type { ReplyFields } from '../reply/head.js';
import { MAX_HEAD_BYTES, ReplyNormalizer } from '../reply/normalizer.js';

/** Applies unless the receiver names a time. With undici's default of 4 s, connections would close between bursts. */
const KEEP_IDLE_MS = 20_000;
/** All connections share this error, or undici would create and format a stack trace for each time-out. */
const CLOSED_BY_US = new errors.ClientDestroyedError();

/**
 * Returns an undici client that uses this socket and never opens another, since that would bypass the address guard.
 */
export function clientOn(socket: Socket, { host }: Origin): Client {
  let given = false;
  // The socket already does the TLS, so undici is told that the origin is plain http.
  return new Client(`http://${host}`, {
    headersTimeout: 0,
    bodyTimeout: 0,
    keepAliveTimeout: KEEP_IDLE_MS,
    keepAliveMaxTimeout: 60_000,
    maxHeaderSize: MAX_HEAD_BYTES,
    connect(_, callback) {
      const first = !given;
      given = true;
      // undici does not write the request if the callback is called synchronously.
      queueMicrotask(() => (first ? callback(null, socket) : callback(closed(), null)));
    },
  });
}

/** This is not undici's own `SocketError`, on which it would reconnect for ever. */
function closed(): Error {
  return Object.assign(new errors.UndiciError('closed'), { code: 'EPIPE' });
}

/** One socket, with one request on it at a time. */
export class Connection {
  private readonly client: Client;
  private reply = new ReplyNormalizer();
  private received = 0;
  private maxToReceive = 0;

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
        // Chunk extensions and trailers do not count towards the body's limit, and could go on without end.
        if (this.received > this.maxToReceive) throw new SendFailure('bad_reply', 'the reply does not end');
        const strict = this.reply.rewrite(chunk);
        return strict.length === 0 || push(strict);
      } catch (error) {
        socket.destroy(error as Error);
        return false;
      }
    };
  }

  /** Whether any byte has been received since the last request was sent. */
  get hasReceived(): boolean {
    return this.received > 0;
  }

  /** The header fields of the reply. They are parsed here, and not passed on to undici. */
  get fields(): ReplyFields {
    return this.reply.head?.fields ?? {};
  }

  /** A connection is not reused after a malformed reply, whose leftover bytes could be taken for the next reply. */
  get isReusable(): boolean {
    return !this.reply.malformed;
  }

  send(request: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler, maxBodyBytes: number): void {
    this.received = 0;
    this.maxToReceive = 2 * (MAX_HEAD_BYTES + maxBodyBytes);
    this.reply = new ReplyNormalizer();
    this.client.dispatch(request, handler);
  }

  close(): void {
    this.client.destroy(CLOSED_BY_US, () => undefined);
    this.socket.destroy();
  }
}
