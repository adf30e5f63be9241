import type { Dispatcher } from 'undici';
import type { Method } from '../callback/policy.js';
import type { Origin } from './address.js';
import { Connection } from './connection.js';
import { Dial } from './dial.js';
import { type Dialer, PROXY_REFUSES_US } from './dialer.js';
import { Failure, failureOf } from './failure.js';
import type { IdleConnections } from './idle-connections.js';
import type { Scope } from './route.js';

/** A stale connection fails within a round trip. One that fails later may have had its request worked on. */
const STALE_WITHIN_MS = 1000;
/** Under TLS 1.3 the client's handshake is over before the receiver has judged it. */
const SILENT_AFTER_TLS =
  'the receiver closed the connection without a reply; one cause is a client certificate that it lacks or refuses';

/** One HTTP request. */
export interface Call {
  origin: Origin;
  scope: Scope;
  method: Method;
  target: string;
  /** Names and values in turn. */
  headers: string[];
  body: Buffer | undefined;
  connectTimeout: number;
  timeout: number;
  maxReplyBytes: number;
}

/** As much of the reply as came: `statusCode` is 0 if none did, and `failure` says why it is not whole. */
export interface Answer {
  statusCode: number;
  headers: Buffer[];
  chunks: Buffer[];
  failure: Failure | undefined;
}

/** Takes a call to its answer, within the time-out. It uses undici's older handler methods, which parse no header. */
export class Exchange implements Dispatcher.DispatchHandler {
  private readonly answer: Answer = { statusCode: 0, headers: [], chunks: [], failure: undefined };
  private readonly key: string;
  /** The proxy that gets the request itself. An https request goes through a tunnel instead. */
  private readonly forwarder: Origin | undefined;
  private readonly timer: NodeJS.Timeout;
  private connection: Connection | undefined;
  private dial: Dial | undefined;
  private reusedAt = 0;
  private bytes = 0;
  private ended = false;

  constructor(
    private readonly call: Call,
    private readonly idle: IdleConnections,
    private readonly dialer: Dialer,
    private readonly done: (answer: Answer) => void,
  ) {
    this.key = call.scope.key + call.origin.href;
    this.forwarder = call.origin.secure ? undefined : dialer.proxy;
    // Among the call's own headers, so that it is masked if the proxy's error page repeats it.
    if (this.forwarder?.basic) call.headers.push('proxy-authorization', this.forwarder.basic);
    this.timer = setTimeout(Exchange.expire, call.timeout, this);
  }

  start(): void {
    const kept = this.idle.take(this.key);
    if (!kept) return void this.connect();
    this.reusedAt = Date.now();
    this.send(kept);
  }

  onConnect(): void {}

  onHeaders(statusCode: number, headers: Buffer[]): boolean {
    if (statusCode === 407 && this.forwarder) {
      this.fail(new Failure(undefined, PROXY_REFUSES_US));
    } else if (statusCode >= 200) {
      this.answer.statusCode = statusCode;
      this.answer.headers = headers;
    }
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.answer.chunks.push(chunk);
    this.bytes += chunk.length;
    const { maxReplyBytes } = this.call;
    if (this.bytes > maxReplyBytes)
      this.fail(new Failure('bad_reply', `the reply is over ${maxReplyBytes / 1024} KiB`));
    return true;
  }

  onComplete(): void {
    if (this.ended) return;
    if (this.connection) this.idle.put(this.key, this.connection);
    this.end();
  }

  onError(error: Error): void {
    if (this.ended) return;
    const failure = failureOf(error);
    if (failure.error !== 'connection_reset' || this.connection?.heard) return this.fail(failure);
    if (this.reusedAt === 0 && this.call.origin.secure) return this.fail(new Failure(failure.error, SILENT_AFTER_TLS));
    if (Date.now() - this.reusedAt >= STALE_WITHIN_MS) return this.fail(failure);
    this.reusedAt = 0;
    this.connection = undefined;
    void this.connect();
  }

  private static expire(this: void, exchange: Exchange): void {
    const { timeout } = exchange.call;
    const what = exchange.answer.statusCode ? 'the reply did not finish' : 'no reply came';
    exchange.fail(exchange.dial?.overdue(timeout) ?? new Failure('timeout', `${what} within ${timeout} ms`));
  }

  private async connect(): Promise<void> {
    const { origin, scope, connectTimeout } = this.call;
    const dial = (this.dial = new Dial());
    const timer = setTimeout(() => this.fail(dial.overdue(connectTimeout)), connectTimeout).unref();
    try {
      const socket = await this.dialer.open(origin, scope, dial);
      if (this.ended) return;
      this.dial = undefined;
      const connection = new Connection(socket, origin);
      this.idle.watch(this.key, connection);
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

  private fail(failure: Failure): void {
    if (this.ended) return;
    this.answer.failure = failure;
    this.end();
    this.dial?.cancel();
    this.connection?.close();
  }

  private end(): void {
    this.ended = true;
    clearTimeout(this.timer);
    this.done(this.answer);
  }
}
