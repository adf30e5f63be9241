import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type WaitOptions, until } from './until.js';

export interface Received {
  /** When the request's head arrived. */
  at: number;
  /** When the reply was sent, and its status. */
  answeredAt?: number;
  status?: number;
  method: string;
  /** The path without its query. */
  path: string;
  /** The path and query, as they were on the wire. */
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
  text: string;
}

/** A bare number is a status. `hang` never answers, and `reset` drops the connection. */
export type Reply =
  | number
  | 'hang'
  | 'reset'
  | { status?: number; body?: string | Buffer; headers?: Record<string, string>; delayMs?: number };

/** A function may answer through `response` itself, and then returns nothing. */
type Step = Reply | ((request: Received, response: ServerResponse) => Reply | void | Promise<Reply | void>);

export type Receiver = Awaited<ReturnType<typeof startReceiver>>;

/** Starts an HTTP server on loopback that records every request. A path with no script answers as `otherwise` says. */
export async function startReceiver({ port = 0, otherwise = 200 }: { port?: number; otherwise?: Step } = {}) {
  const requests: Received[] = [];
  const scripts = new Map<string, Step[]>();

  const server = createServer(async (incoming, response) => {
    const at = Date.now();
    const { method = '', url = '', headers } = incoming;
    const body = await buffer(incoming).catch(() => undefined);
    if (!body) return;
    const request: Received = { at, method, path: url.split('?')[0], url, headers, body, text: body.toString() };
    requests.push(request);
    response.on('finish', () => (request.status = response.statusCode));

    const script = scripts.get(request.path) ?? [otherwise];
    const step = script.length > 1 ? script.shift() : script[0];
    const reply = typeof step === 'function' ? await step(request, response) : step;
    if (reply === undefined || reply === 'hang') return;
    if (reply === 'reset') return void incoming.socket.resetAndDestroy();
    const answer = typeof reply === 'number' ? { status: reply } : reply;
    if (answer.delayMs) await sleep(answer.delayMs);
    request.answeredAt = Date.now();
    response.writeHead(answer.status ?? 200, answer.headers).end(answer.body);
  });
  // On a loaded machine Node's default of 5 s can run out with a request already waiting on the connection.
  server.keepAliveTimeout = 120_000;
  await once(server.listen({ port, host: '127.0.0.1', backlog: 4096 }), 'listening');
  const address = server.address() as AddressInfo;
  const origin = `http://127.0.0.1:${address.port}`;
  const at = (path: string) => requests.filter((request) => request.path === path);

  return {
    origin,
    port: address.port,
    requests,
    /** Returns the URL of `path`. Its requests get `steps` in order, and the last step from then on. */
    url(path = '/', ...steps: Step[]) {
      if (steps.length > 0) scripts.set(path.split('?')[0], steps);
      return origin + path;
    },
    /** The requests to `path` so far. */
    at,
    /** Waits until `path` has had `count` requests, and returns all that it has had. */
    received: (path: string, count = 1, options?: WaitOptions) =>
      until(() => at(path).length >= count && at(path), { what: `request ${count} to ${path}`, ...options }),
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}
