import type { BrokerId, KafkaClient } from '../client/client.js';
import { BrokerError } from '../client/errors.js';
import { isUnauthorized } from '../errors.js';
import { writeBatch } from '../record-batch/write.js';

/**
 * A broker checks the ACL before it looks for the partition, so a request for this one tests it and changes nothing.
 */
const NO_SUCH_PARTITION = 2 ** 31 - 1;

/**
 * The ACLs that this user lacks, each as "Write on topic NAME". They are found by sending requests to `broker`, which
 * may be any, because listing ACLs would need a right on the cluster.
 */
export async function missingAcls(
  client: KafkaClient,
  broker: BrokerId,
  needs: { read: string[]; write: string[]; groups: string[] },
): Promise<string[]> {
  const missing: string[] = [];
  const check = (acl: string, error: unknown): void => {
    if (isUnauthorized(error)) missing.push(acl);
    else if (error && !(error instanceof BrokerError)) throw error;
  };

  for (const topic of needs.read) {
    const partition = { topic, partition: NO_SUCH_PARTITION, offset: 0, maxBytes: 1 };
    const [result] = await client.fetch(broker, [partition], { maxWaitMs: 0, isolation: 'read_committed' });
    check(`Read on topic ${topic}`, result?.error);
  }
  const batch = writeBatch([{ key: null, value: null, headers: [] }], Date.now());
  for (const topic of needs.write) {
    const errors = await client.produce(broker, topic, new Map([[NO_SUCH_PARTITION, batch]]));
    check(`Write on topic ${topic}`, errors.get(NO_SUCH_PARTITION));
  }
  for (const groupId of needs.groups) {
    const nonMember = { groupId, memberId: 'doctor', generationId: -1 };
    await client.heartbeat(broker, nonMember).catch((error) => check(`Read on group ${groupId}`, error));
  }
  return missing;
}
