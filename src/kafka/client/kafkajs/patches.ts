import { requireInternal } from './internals.js';

// Faults of kafkajs 2.2.4 that it has no option for. It is no longer maintained, so importing this file patches it.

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

const queue = requireInternal<{ prototype: RequestQueue }>('network/requestQueue').prototype;
const { scheduleCheckPendingRequests } = queue;

// Without this, every connection would re-arm a 1 ms timer for ever.
queue.scheduleCheckPendingRequests = function () {
  if (this.pending.length > 0) scheduleCheckPendingRequests.call(this);
};

// Without this, every connection would look for time-outs ten times a second, and keep the process alive to do so.
queue.scheduleRequestTimeoutCheck = function () {
  this.destroy();
  this.requestTimeoutIntervalId = setInterval(() => {
    for (const request of this.inflight.values()) {
      if (Date.now() - request.sentAt > request.requestTimeout) request.timeoutRequest();
    }
    if (!this.isConnected()) this.destroy();
  }, TIMEOUT_CHECK_MS).unref();
};

type MetadataCall = (query: { topics: string[] }) => { request: object; response: object };

const metadata = requireInternal<{ protocol: (chosen: { version: number }) => MetadataCall }>(
  'protocol/requests/metadata',
);
const { protocol } = metadata;

// Without this, listing all topics would fail whenever any topic in the cluster has a partition with no leader. A
// request that names its topics still fails, so that no fetch or write is ever routed to the broker -1.
metadata.protocol = (chosen) => (query) => {
  const { request, response } = protocol(chosen)(query);
  return {
    request,
    response: query.topics.length > 0 ? response : { ...response, parse: (decoded: unknown) => decoded },
  };
};
