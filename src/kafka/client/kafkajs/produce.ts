import type { Broker } from 'kafkajs';
import { REQUEST_TIMEOUT_MS } from '../client.js';
import { ask, Encoder, internal } from './internals.js';

// The newest version that kafkajs reads, and every broker since Kafka 2.1.
const PRODUCE = { apiKey: 0, apiVersion: 7, apiName: 'Produce' };
// kafkajs's own parsing fails all partitions for the error of one, though the others have been written.
const response = { ...internal<object>('protocol/requests/produce/v7/response'), parse: (read: unknown) => read };
const { createErrorFromCode } = internal<{ createErrorFromCode: (code: number) => Error }>('protocol/error');
const ALL_IN_SYNC = -1;

interface Acknowledgement {
  topics: { partitions: { partition: number; errorCode: number }[] }[];
}

/**
 * One request, with a batch for each of some partitions. Resolves with the error of each partition that did not take
 * its batch. The other batches are on every replica in sync.
 */
export async function produceTo(
  broker: Broker,
  topic: string,
  batches: Map<number, Buffer>,
): Promise<Map<number, Error>> {
  const body = new Encoder([...batches.values()].reduce((sum, batch) => sum + batch.length, 0));
  body.writeString(null); // transaction
  body.writeInt16(ALL_IN_SYNC).writeInt32(REQUEST_TIMEOUT_MS / 2);
  body.writeInt32(1).writeString(topic).writeInt32(batches.size);
  for (const [partition, batch] of batches) body.writeInt32(partition).writeBytes(batch);

  const { topics } = await ask<Acknowledgement>(broker, { ...PRODUCE, encode: () => body }, response);
  const answers = topics.flatMap(({ partitions }) => partitions);
  const silent = [...batches.keys()].filter((partition) => !answers.some((each) => each.partition === partition));
  if (silent.length > 0) throw new Error(`partition ${silent.join(', ')} did not acknowledge`);
  const failed = answers.filter(({ errorCode }) => errorCode !== 0);
  return new Map(failed.map(({ partition, errorCode }) => [partition, createErrorFromCode(errorCode)]));
}
