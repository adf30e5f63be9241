import kafkajs from 'kafkajs';
import { Decoder } from './internals.js';
import { type AbortedTransaction, type Budget, readBatches } from './record-batches.js';

/** The newest that kafkajs speaks. Every broker since Kafka 2.3 does too. */
export const FETCH_VERSION = 11;
const UNKNOWN_TOPIC_OR_PARTITION = 3;
/** Once a response has expanded to this, the rest of it is left for the next fetch. */
const EXPANDED_BYTES = 8 * 2 ** 20;

/** Reads a fetch response into the shape that kafkajs's consumer expects, with transactions already judged. */
export async function decodeFetch(bytes: Buffer): Promise<unknown> {
  const decoder = new Decoder(bytes);
  const clientSideThrottleTime = decoder.readInt32();
  const errorCode = decoder.readInt16();
  const sessionId = decoder.readInt32();
  const topics = decoder.readArray(() => ({
    topicName: decoder.readString(),
    partitions: decoder.readArray(() => readPartition(decoder)),
  }));

  const budget: Budget = { bytes: EXPANDED_BYTES };
  const responses = [];
  for (const { topicName, partitions } of topics) {
    for (const { partition, errorCode, highWatermark, aborted, batches } of partitions) {
      // Left alone, kafkajs would read a new topic of that name from the old one's offset. This ends the consumer.
      if (errorCode === UNKNOWN_TOPIC_OR_PARTITION) throw new kafkajs.KafkaJSNonRetriableError(`${topicName} is gone`);
      const messages = batches?.length ? await readBatches(batches, aborted, budget) : [];
      if (errorCode === 0 && messages.length === 0) continue;
      responses.push({ topicName, partitions: [{ partition, errorCode, highWatermark, messages }] });
    }
  }
  return { throttleTime: 0, clientSideThrottleTime, errorCode, sessionId, responses };
}

interface FetchedPartition {
  partition: number;
  errorCode: number;
  highWatermark: string;
  aborted: AbortedTransaction[];
  batches: Buffer | null;
}

function readPartition(decoder: Decoder): FetchedPartition {
  const partition = decoder.readInt32();
  const errorCode = decoder.readInt16();
  const highWatermark = String(decoder.readInt64());
  decoder.readInt64(); // last stable offset
  decoder.readInt64(); // log start offset
  const aborted = decoder.readArray(() => ({ producerId: decoder.readInt64(), firstOffset: decoder.readInt64() }));
  decoder.readInt32(); // preferred read replica
  return { partition, errorCode, highWatermark, aborted, batches: decoder.readBytes() };
}
