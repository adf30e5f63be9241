import type { Dispatcher } from 'undici';
import type { Method } from '../domain/policy/policy.js';
import type { Origin } from './address.js';
import { Connection } from './connection/connection.js';
import { Dial, type LoginResult, loginResultOf } from './connection/dial.js';
import type { Dialer } from './connection/dialer.js';
import { SendFailure, failureOf } from './failure.js';
import type { IdleConnections } from './connection/idle-connections.js';
import { ReplyBody, type ReplyMemory } from './reply/body.js';
import type { ReplyFields } from './reply/head.js';
import type { ConnectionScope } from './route.js';

/**
 * A stale keep-alive connection fails within a round trip, and the request is then sent again on a new one. After a
 * later failure it is not, because the receiver may have processed it.
 */
const STALE_WITHIN_MS = 1000;
/** Under TLS 1.3 the client's handshake ends before the receiver has checked the client's certificate. */
const SILENT_AFTER_TLS =
  'the receiver closed the connection without a reply; one cause is a client certificate that it lacks or refuses';
const NO_BODY = Buffer.alloc(0);

/** One HTTP request. */
export interface Call {
  origin: Origin;
  scope: ConnectionScope;
  method: Method;
  target: string;
  /** A flat list: a name, its value, the next name, and so on. */
  headers: string[];
  body: Buffer | undefined;
  connectTimeout: number;
  timeout: number;
  maxReplyBytes: number;
}

/** As much of a reply as was received. `statusCode` is 0 if nothing was, and `failure` says why it is incomplete. */
export interface RawReply {
  statusCode: number;
  fields: ReplyFields;
  body: Buffer;
  /** There was no memory for the whole body, so `body` is only its start. */
  isTruncated: boolean;
  failure: SendFailure | undefined;
  proxyLogin: LoginResult | undefined;
}

/** What all the exchanges of one sender share. */
export interface Transport {
  idle: IdleConnections;
  dialer: Dialer;
  memory: ReplyMemory;
}

/**
 * Sends one request and reads its reply, within the time-out. It implements undici's older handler methods, which skip
 * the parsing of headers.
 */
export class Exchange implements Dispatcher.DispatchHandler {
  private readonly reply: RawReply = {
    statusCode: 0,
    fields: {},
    body: NO_BODY,
    isTruncated: false,
    failure: undefined,
    proxyLogin: undefined,
  };
  private readonly body: ReplyBody;
  private readonly key: string;
  /** The proxy that gets a plain http request to forward. An https request goes through a tunnel instead. */
  private readonly forwarder: Origin | undefined;
  private readonly timer: NodeJS.Timeout;
  private connection: Connection | undefined;
  private dial: Dial | undefined;
  private reusedAt = 0;
  private bytes = 0;
  private ended = false;

  constructor(
    private readonly call: Call,
    private readonly transport: Transport,
    private readonly done: (reply: RawReply) => void,
  ) {
    this.body = new ReplyBody(transport.memory);
    this.key = call.scope.key + call.origin.href;
    this.forwarder = call.origin.secure ? undefined : transport.dialer.proxy;
    // This goes among the call's own headers, so that it is masked if the proxy's error page repeats it.
    if (this.forwarder?.basic) call.headers.push('proxy-authorization', this.forwarder.basic);
    this.timer = setTimeout(Exchange.expire, call.timeout, this);
  }

  start(): void {
    const idle = this.transport.idle.take(this.key);
    if (!idle) return void this.connect();
    this.reusedAt = Date.now();
    this.send(idle);
  }

  onConnect(): void {}

  onHeaders(statusCode: number): boolean {
    const { reply } = this;
    reply.statusCode = statusCode;
    reply.fields = this.connection?.fields ?? {};
    if (this.forwarder) reply.proxyLogin = loginResultOf(statusCode, reply.fields);
    return true;
  }

  onData(chunk: Buffer): boolean {
    if (this.ended) return true;
    this.body.append(chunk);
    this.bytes += chunk.length;
    const { maxReplyBytes } = this.call;
    if (this.bytes > maxReplyBytes)
      this.fail(new SendFailure('bad_reply', `the reply is over ${maxReplyBytes / 1024} KiB`));
    return true;
  }

  onComplete(): void {
    if (this.ended) return;
    if (this.connection) this.transport.idle.put(this.key, this.connection);
    this.end();
  }

  onError(error: Error): void {
    if (this.ended) return;
    const failure = failureOf(error);
    if (failure.error !== 'connection_reset' || this.connection?.hasReceived) return this.fail(failure);
    if (this.reusedAt === 0 && this.call.origin.secure)
      return this.fail(new SendFailure(failure.error, SILENT_AFTER_TLS));
    if (Date.now() - this.reusedAt >= STALE_WITHIN_MS) return this.fail(failure);
    this.reusedAt = 0;
    this.connection = undefined;
    void this.connect();
  }

  private static expire(this: void, exchange: Exchange): void {
    const { timeout } = exchange.call;
    const what = exchange.reply.statusCode ? 'the reply did not finish' : 'no reply came';
    exchange.fail(exchange.dial?.timeoutFailure(timeout) ?? new SendFailure('timeout', `${what} within ${timeout} ms`));
  }

  private async connect(): Promise<void> {
    const { origin, scope, connectTimeout } = this.call;
    const dial = (this.dial = new Dial());
    const timer = setTimeout(() => this.fail(dial.timeoutFailure(connectTimeout)), connectTimeout).unref();
    try {
      const socket = await this.transport.dialer.open(origin, scope, dial);
      if (this.ended) return;
      this.dial = undefined;
      this.reply.proxyLogin = dial.proxyLogin;
      const connection = new Connection(socket, origin);
      this.transport.idle.watch(connection);
      this.send(connection);
    } catch (error) {
      this.fail(failureOf(error));
    } finally {
      clearTimeout(timer);
    }
  }

  private send(connection: Connection): void {
    const { origin, method, target, headers, body } = this.call;
    const path = this.forwarder ? origin.href + target : target;
    this.connection = connection;
    connection.send({ method, path, headers, body }, this, this.call.maxReplyBytes);
  }

  private fail(failure: SendFailure): void {
    if (this.ended) return;
    this.reply.failure = failure;
    this.reply.proxyLogin ??= this.dial?.proxyLogin;
    this.end();
    this.dial?.cancel();
    this.connection?.close();
  }

  private end(): void {
    this.ended = true;
    clearTimeout(this.timer);
    this.reply.body = this.body.end();
    this.reply.isTruncated = this.body.isTruncated;
    this.done(this.reply);
  }
}
