import type { Brokers } from '../client/client.js';
import { anyBroker } from '../client/coordinator.js';
import { typeOf } from '../errors.js';
import { fetchFrom } from '../client/kafkajs/fetch.js';

/** A broker checks the right before it looks for the partition, so asking for this one tests it and changes nothing. */
const NO_PARTITION = 2 ** 31 - 1;

/** The rights that this user lacks, each as "Write on topic NAME". Listing ACLs would take a right on the cluster. */
export async function missingAcls(
  brokers: Brokers,
  needs: { read: string[]; write: string[]; groups: string[] },
): Promise<string[]> {
  const broker = await anyBroker(brokers);
  const lacked: string[] = [];
  const note = (right: string, error: unknown): void => {
    const type = typeOf(error);
    if (type === undefined) throw error;
    if (type.endsWith('AUTHORIZATION_FAILED')) lacked.push(right);
  };

  for (const topic of needs.read) {
    const [answer] = await fetchFrom(broker, [{ topic, partition: NO_PARTITION, offset: 0, bytes: 1 }], {
      maxWaitMs: 0,
      isolation: 'committed',
    });
    if (answer?.error) note(`Read on topic ${topic}`, answer.error);
  }
  for (const topic of needs.write) {
    const topicData = [{ topic, partitions: [{ partition: NO_PARTITION, messages: [{ value: null }] }] }];
    await broker.produce({ topicData }).catch((error) => note(`Write on topic ${topic}`, error));
  }
  for (const groupId of needs.groups) {
    const stranger = { groupId, memberId: 'doctor', groupGenerationId: -1 };
    await broker.heartbeat(stranger).catch((error) => note(`Read on group ${groupId}`, error));
  }
  return lacked;
}
