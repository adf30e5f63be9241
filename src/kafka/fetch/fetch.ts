import type { Broker } from 'kafkajs';
import { ask, Decoder, internal } from '../client/internals.js';
import type { AbortedTransaction } from './batches.js';

/** A broker sends the first batch whole, however large. */
const PARTITION_BYTES = 512 * 1024;
const RESPONSE_BYTES = 4 * 2 ** 20;
const CONSUMER = -1;

export interface Asked {
  topic: string;
  partition: number;
  offset: number;
}

export interface Answer {
  topic: string;
  partition: number;
  error?: Error;
  bytes: Buffer | null;
  aborted: AbortedTransaction[];
}

// The last version that only a leader serves: from 11 on a follower answers too, so a reader would never learn that the
// leader has moved. It asks for committed records only.
const fetchRequest = internal<(fields: object) => object>('protocol/requests/fetch/v10/request');
const { createErrorFromCode } = internal<{ createErrorFromCode: (code: number) => Error }>('protocol/error');

/**
 * One fetch, with the records left as bytes. kafkajs's own reading of the response lets aborted records through, expands
 * every batch at once, and fails all partitions for the error of one.
 */
export async function fetchFrom(broker: Broker, asked: Asked[], maxWaitTime: number): Promise<Answer[]> {
  const topics: { topic: string; partitions: object[] }[] = [];
  for (const { topic, partition, offset } of asked) {
    if (topics.at(-1)?.topic !== topic) topics.push({ topic, partitions: [] });
    topics.at(-1)!.partitions.push({ partition, fetchOffset: offset, maxBytes: PARTITION_BYTES });
  }
  const request = fetchRequest({ replicaId: CONSUMER, maxWaitTime, minBytes: 1, maxBytes: RESPONSE_BYTES, topics });
  const { answers } = await ask<{ answers: Answer[] }>(broker, request, { decode, parse: (read: unknown) => read });
  return answers;
}

function decode(bytes: Buffer): { clientSideThrottleTime: number; answers: Answer[] } {
  const decoder = new Decoder(bytes);
  const clientSideThrottleTime = decoder.readInt32();
  const errorCode = decoder.readInt16();
  if (errorCode !== 0) throw createErrorFromCode(errorCode);
  decoder.readInt32(); // session
  const topics = decoder.readArray(() => {
    const topic = decoder.readString();
    return decoder.readArray(() => readAnswer(topic, decoder));
  });
  return { clientSideThrottleTime, answers: topics.flat() };
}

function readAnswer(topic: string, decoder: Decoder): Answer {
  const partition = decoder.readInt32();
  const errorCode = decoder.readInt16();
  decoder.forward(3 * 8); // high watermark, last stable offset, log start offset
  const aborted = decoder.readArray(() => ({ producerId: decoder.readInt64(), firstOffset: decoder.readInt64() }));
  const error = errorCode === 0 ? undefined : createErrorFromCode(errorCode);
  return { topic, partition, error, aborted, bytes: decoder.readBytes() };
}
