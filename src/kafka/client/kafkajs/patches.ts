import { internal } from './internals.js';

// What kafkajs 2.2.4 gets wrong and has no option for. It is no longer maintained, so it is mended here, on import.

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

const queue = internal<{ prototype: RequestQueue }>('network/requestQueue').prototype;
const { scheduleCheckPendingRequests } = queue;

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

type MetadataCall = (asked: { topics: string[] }) => { request: object; response: object };

const metadata = internal<{ protocol: (chosen: { version: number }) => MetadataCall }>('protocol/requests/metadata');
const { protocol } = metadata;

// A list of all topics would fail for a partition with no leader in anyone's topic. A call that names its topics still
// does, so that no reader or writer ever takes -1 for a leader.
metadata.protocol = (chosen) => (asked) => {
  const { request, response } = protocol(chosen)(asked);
  return { request, response: asked.topics.length > 0 ? response : { ...response, parse: (read: unknown) => read } };
};
