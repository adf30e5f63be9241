import type { Broker } from 'kafkajs';
import { ask, Decoder, Encoder, internal } from './internals.js';
import type { AbortedTransaction } from '../../record-batch/read.js';

const RESPONSE_BYTES = 4 * 2 ** 20;
const LEAST_BYTES = 1;
const CONSUMER = -1;
const ISOLATION = { uncommitted: 0, committed: 1 };
/** About what a request spends on a partition. */
const ASKED_BYTES = 32;

export interface Asked {
  topic: string;
  partition: number;
  offset: number;
  bytes: number;
}

export interface FetchOptions {
  maxWaitMs: number;
  isolation: keyof typeof ISOLATION;
}

export interface Answer {
  topic: string;
  partition: number;
  error?: Error;
  highWatermark: number;
  lastStableOffset: number;
  bytes: Buffer | null;
  aborted: AbortedTransaction[];
}

// The last version that only a leader serves: from 11 on a follower answers too, so a reader would never learn that the
// leader has moved.
const FETCH = { apiKey: 1, apiVersion: 10, apiName: 'Fetch' };
const { createErrorFromCode } = internal<{ createErrorFromCode: (code: number) => Error }>('protocol/error');

/**
 * One fetch, with the records left as bytes. kafkajs's own reading of the response lets aborted records through, expands
 * every batch at once, and fails all partitions for the error of one.
 */
export async function fetchFrom(broker: Broker, asked: Asked[], options: FetchOptions): Promise<Answer[]> {
  const request = { ...FETCH, encode: () => encode(asked, options) };
  const { answers } = await ask<{ answers: Answer[] }>(broker, request, { decode, parse: (read: unknown) => read });
  return answers;
}

/** Into one buffer. kafkajs takes one for each partition, thousands a second, which lengthens every garbage collection. */
function encode(asked: Asked[], { maxWaitMs, isolation }: FetchOptions): Encoder {
  const topics: Asked[][] = [];
  for (const one of asked) {
    if (topics.at(-1)?.[0]!.topic === one.topic) topics.at(-1)!.push(one);
    else topics.push([one]);
  }
  const body = new Encoder(asked.length * ASKED_BYTES);
  body.writeInt32(CONSUMER).writeInt32(maxWaitMs).writeInt32(LEAST_BYTES).writeInt32(RESPONSE_BYTES);
  body.writeInt8(ISOLATION[isolation]);
  body.writeInt32(0).writeInt32(-1); // no session
  body.writeInt32(topics.length);
  for (const partitions of topics) {
    body.writeString(partitions[0]!.topic).writeInt32(partitions.length);
    for (const { partition, offset, bytes } of partitions) {
      // Neither the leader's epoch nor the log's start is known.
      body.writeInt32(partition).writeInt32(-1).writeInt64(offset).writeInt64(-1).writeInt32(bytes);
    }
  }
  return body.writeInt32(0); // topics to forget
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
  const highWatermark = Number(decoder.readInt64());
  const lastStableOffset = Number(decoder.readInt64());
  decoder.forward(8); // log start offset
  const aborted = decoder.readArray(() => ({ producerId: decoder.readInt64(), firstOffset: decoder.readInt64() }));
  const error = errorCode === 0 ? undefined : createErrorFromCode(errorCode);
  return { topic, partition, error, highWatermark, lastStableOffset, aborted, bytes: decoder.readBytes() };
}
