import { decodeFetch, FETCH_VERSION } from './fetch-response.js';
import { internal } from './internals.js';

// What kafkajs 2.2.4 gets wrong and has no option for. It is no longer maintained, so it is mended here, on import.

export const CLIENT_ID = 'callbackd';
const TIMEOUT_CHECK_MS = 1000;

interface RequestQueue {
  pending: unknown[];
  inflight: Map<number, { sentAt: number; requestTimeout: number; timeoutRequest(): void }>;
  requestTimeoutIntervalId?: NodeJS.Timeout;
  isConnected(): boolean;
  destroy(): void;
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
  scheduleRequestTimeoutCheck: (this: RequestQueue) => void;
}

interface Exchange {
  request: { apiName: string; apiVersion: number };
  response: { decode(bytes: Buffer): Promise<unknown> };
}

interface Connection {
  clientId: string;
  send: (this: Connection, exchange: Exchange) => Promise<unknown>;
}

const queue = internal<{ prototype: RequestQueue }>('network/requestQueue').prototype;
const connection = internal<{ prototype: Connection }>('network/connection').prototype;
const { scheduleCheckPendingRequests } = queue;
const { send } = connection;

// Every connection would re-arm a 1 ms timer for ever.
queue.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0) scheduleCheckPendingRequests.call(this);
};

// Every connection would look for time-outs ten times a second, and keep the process alive to do so.
queue.scheduleRequestTimeoutCheck = function () {
  this.destroy();
  this.requestTimeoutIntervalId = setInterval(() => {
    for (const request of this.inflight.values()) {
      if (Date.now() - request.sentAt > request.requestTimeout) request.timeoutRequest();
    }
    if (!this.isConnected()) this.destroy();
  }, TIMEOUT_CHECK_MS).unref();
};

// Its reading of a fetch lets aborted records through, and expands compressed ones without bound.
connection.send = function (exchange) {
  const { apiName, apiVersion } = exchange.request;
  const isOurFetch = this.clientId === CLIENT_ID && apiName === 'Fetch' && apiVersion === FETCH_VERSION;
  return send.call(
    this,
    isOurFetch ? { ...exchange, response: { ...exchange.response, decode: decodeFetch } } : exchange,
  );
};
