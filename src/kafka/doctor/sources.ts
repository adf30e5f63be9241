import type { Settings } from '../../config/settings.js';
import type { Source } from '../../contract/sources/source.js';
import type { Finding } from '../../runtime/finding.js';
import type { KafkaClient, Metadata } from '../client/client.js';
import { sourceGroup } from '../topic-plan.js';
import { missingAcls } from './acls.js';

/** Checks that a source's topic is there and may be read. `metadata` is that of all topics. */
export async function checkSource(
  client: KafkaClient,
  { brokers, topics }: Metadata,
  { name, topic }: Source,
  settings: Settings,
): Promise<Finding> {
  const check = `source ${name}`;
  const lacked = await missingAcls(client, brokers[0]!, {
    read: [topic],
    write: [],
    groups: [sourceGroup(settings, name)],
  });
  if (lacked.length > 0) {
    const fix = 'grant the ACLs that `callbackd topics` prints';
    return { check, status: 'fail', detail: `this user lacks ${lacked.join(', ')}`, fix };
  }
  const partitions = topics.get(topic);
  if (!partitions) {
    const fix = "check its name in callbackd.yaml, since callbackd never creates a source's topic";
    return { check, status: 'fail', detail: `the topic ${topic} is missing`, fix };
  }
  if (partitions.some(({ leader }) => leader < 0)) {
    const fix = 'start the brokers that hold its replicas';
    return { check, status: 'fail', detail: `a partition has no leader in ${topic}`, fix };
  }
  return { check, status: 'ok', detail: `${topic} is there, and this user may read it` };
}
