import { type KafkaOptions, type LocalKafka, startKafka } from './kafka.js';
import { type LocalMongo, type MongoOptions, startMongo } from './mongodb.js';
import { Servers } from './server.js';

export class Stack extends Servers {
  constructor(
    readonly kafka: LocalKafka,
    readonly mongo: LocalMongo,
  ) {
    super([...kafka.nodes, ...mongo.nodes]);
  }
}

/**
 * Starts Kafka and MongoDB in parallel under `folder`, and installs what is missing. If one fails, the other is
 * stopped.
 */
export async function startStack(
  folder: string,
  options: { kafka?: KafkaOptions; mongo?: MongoOptions } = {},
): Promise<Stack> {
  const starts = [startKafka(folder, options.kafka), startMongo(folder, options.mongo)] as const;
  try {
    return new Stack(...(await Promise.all(starts)));
  } catch (error) {
    await Promise.allSettled(starts.map(async (start) => (await start).kill()));
    throw error;
  }
}
