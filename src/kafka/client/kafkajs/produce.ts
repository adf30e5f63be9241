import { REQUEST_TIMEOUT_MS } from './connections.js';
import { errorFromCode } from './errors.js';
import { Encoder, type InternalBroker, requireInternal } from './internals.js';

// The newest version that kafkajs can decode. Every broker since Kafka 2.1 has it.
const PRODUCE = { apiKey: 0, apiVersion: 7, apiName: 'Produce' };
// kafkajs's own `parse` fails all partitions for the error of one, though the others have been written.
const response = {
  ...requireInternal<object>('protocol/requests/produce/v7/response'),
  parse: (decoded: unknown) => decoded,
};
const ACKS_ALL = -1;

interface ProduceResponse {
  topics: { partitions: { partition: number; errorCode: number }[] }[];
}

/**
 * Sends a Produce request with batches that are encoded already. Resolves with the error of each partition that failed.
 */
export async function sendProduce(
  broker: InternalBroker,
  topic: string,
  batches: Map<number, Buffer>,
): Promise<Map<number, Error>> {
  const body = new Encoder([...batches.values()].reduce((sum, batch) => sum + batch.length, 0));
  body.writeString(null); // no transactional id
  body.writeInt16(ACKS_ALL).writeInt32(REQUEST_TIMEOUT_MS / 2);
  body.writeInt32(1).writeString(topic).writeInt32(batches.size);
  for (const [partition, batch] of batches) body.writeInt32(partition).writeBytes(batch);

  const request = { ...PRODUCE, encode: () => body };
  const { topics } = await broker.connectionPool.send<ProduceResponse>({ request, response });
  const results = topics.flatMap(({ partitions }) => partitions);
  const unanswered = [...batches.keys()].filter((partition) => !results.some((each) => each.partition === partition));
  if (unanswered.length > 0) throw new Error(`partition ${unanswered.join(', ')} did not acknowledge`);
  const failed = results.filter(({ errorCode }) => errorCode !== 0);
  return new Map(failed.map(({ partition, errorCode }) => [partition, errorFromCode(errorCode)]));
}
