import { RecordRefused } from '../../kafka/errors.js';
import type { KafkaPublisher } from '../../kafka/publisher.js';
import { Problem } from '../../api/problem.js';

/** `KafkaLog.submit`, failing with a problem. */
export async function submit(log: KafkaPublisher, ...what: Parameters<KafkaPublisher['submit']>): Promise<void> {
  try {
    await log.submit(...what);
  } catch (error) {
    const { message } = error as Error;
    if (error instanceof RecordRefused) throw new Problem(413, `${message}; raise the topic's max.message.bytes`);
    throw new Problem(503, `${message}. They may arrive even so; it is safe to repeat a call that names its ids`);
  }
}
