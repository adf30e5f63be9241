import type { FetchOptions, FetchResult, PartitionFetch } from '../client.js';
import { errorFromCode } from './errors.js';
import { Decoder, Encoder, type InternalBroker } from './internals.js';

export const ISOLATION_LEVEL = { read_uncommitted: 0, read_committed: 1 };
const MAX_RESPONSE_BYTES = 4 * 2 ** 20;
const MIN_RESPONSE_BYTES = 1;
/** The replica id that marks a fetch as a consumer's. */
const CONSUMER = -1;
/** Roughly what one partition adds to a request. */
const REQUEST_BYTES_PER_PARTITION = 32;

// The last version that only a leader serves. From version 11 on a follower answers too, so the caller would never
// learn that the leader has moved.
const FETCH = { apiKey: 1, apiVersion: 10, apiName: 'Fetch' };
const response = { decode, parse: (decoded: unknown) => decoded };

/**
 * Sends a Fetch request and leaves the records as bytes. kafkajs's own decoding lets aborted records through,
 * decompresses every batch at once, and fails all partitions for the error of one.
 */
export async function sendFetch(
  broker: InternalBroker,
  partitions: PartitionFetch[],
  options: FetchOptions,
): Promise<FetchResult[]> {
  const request = { ...FETCH, encode: () => encode(partitions, options) };
  const { results } = await broker.connectionPool.send<{ results: FetchResult[] }>({ request, response });
  return results;
}

/** Uses one buffer. kafkajs allocates one for each partition, thousands a second, which slows garbage collection. */
function encode(fetches: PartitionFetch[], { maxWaitMs, isolation }: FetchOptions): Encoder {
  // Only neighbours are grouped, because the broker fills its response in the order of the request.
  const topics: PartitionFetch[][] = [];
  for (const fetch of fetches) {
    if (topics.at(-1)?.[0]!.topic === fetch.topic) topics.at(-1)!.push(fetch);
    else topics.push([fetch]);
  }
  const body = new Encoder(fetches.length * REQUEST_BYTES_PER_PARTITION);
  body.writeInt32(CONSUMER).writeInt32(maxWaitMs).writeInt32(MIN_RESPONSE_BYTES).writeInt32(MAX_RESPONSE_BYTES);
  body.writeInt8(ISOLATION_LEVEL[isolation]);
  body.writeInt32(0).writeInt32(-1); // no fetch session
  body.writeInt32(topics.length);
  for (const partitions of topics) {
    body.writeString(partitions[0]!.topic).writeInt32(partitions.length);
    for (const { partition, offset, maxBytes } of partitions) {
      // The two -1s are the leader's epoch and the log start offset, which are not known.
      body.writeInt32(partition).writeInt32(-1).writeInt64(offset).writeInt64(-1).writeInt32(maxBytes);
    }
  }
  return body.writeInt32(0); // no forgotten topics
}

/** kafkajs reads `clientSideThrottleTime` from the result, and holds back later requests for that long. */
function decode(bytes: Buffer): { clientSideThrottleTime: number; results: FetchResult[] } {
  const decoder = new Decoder(bytes);
  const clientSideThrottleTime = decoder.readInt32();
  const errorCode = decoder.readInt16();
  if (errorCode !== 0) throw errorFromCode(errorCode);
  decoder.readInt32(); // session id
  const topics = decoder.readArray(() => {
    const topic = decoder.readString();
    return decoder.readArray(() => decodePartition(topic, decoder));
  });
  return { clientSideThrottleTime, results: topics.flat() };
}

function decodePartition(topic: string, decoder: Decoder): FetchResult {
  const partition = decoder.readInt32();
  const errorCode = decoder.readInt16();
  const highWatermark = Number(decoder.readInt64());
  const lastStableOffset = Number(decoder.readInt64());
  decoder.forward(8); // log start offset
  const abortedTransactions = decoder.readArray(() => ({
    producerId: decoder.readInt64(),
    firstOffset: decoder.readInt64(),
  }));
  const batches = decoder.readBytes();
  const error = errorCode === 0 ? undefined : errorFromCode(errorCode);
  return { topic, partition, error, highWatermark, lastStableOffset, abortedTransactions, batches };
}
