import { RecordRefused } from '../../kafka/errors.js';
import type { KafkaPublisher } from '../../kafka/publisher.js';
import { Problem } from '../../api/problem.js';

/** Calls `KafkaPublisher.submit`, and turns its errors into problems. */
export async function submit(publisher: KafkaPublisher, ...args: Parameters<KafkaPublisher['submit']>): Promise<void> {
  try {
    await publisher.submit(...args);
  } catch (error) {
    const { message } = error as Error;
    if (error instanceof RecordRefused) throw new Problem(413, `${message}; raise the topic's max.message.bytes`);
    throw new Problem(503, `${message}. They may arrive even so; it is safe to repeat a call that names its ids`);
  }
}
