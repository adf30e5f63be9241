import { RecordRefused } from '../kafka/errors.js';
import type { KafkaLog } from '../kafka/kafka-log.js';
import { Problem } from './problem.js';

/** `KafkaLog.submit`, failing with a problem. */
export async function submit(log: KafkaLog, ...what: Parameters<KafkaLog['submit']>): Promise<void> {
  try {
    await log.submit(...what);
  } catch (error) {
    const { message } = error as Error;
    if (error instanceof RecordRefused) throw new Problem(413, `${message}; raise the topic's max.message.bytes`);
    throw new Problem(503, `${message}. They may arrive even so; it is safe to repeat a call that names its ids`);
  }
}
