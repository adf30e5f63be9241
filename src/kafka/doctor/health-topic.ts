import type { Settings } from '../../config/settings.js';
import type { Finding } from '../../runtime/finding.js';
import type { KafkaClient, Metadata } from '../client/client.js';
import { fullName, HEALTH } from '../topic-plan.js';
import { missingAcls } from './acls.js';
import { checkMissing } from './topics.js';

/** It never fails, since delivery does not need this topic. */
export async function checkHealthTopic(
  client: KafkaClient,
  { brokers, topics }: Pick<Metadata, 'brokers' | 'topics'>,
  settings: Settings,
): Promise<Finding> {
  const check = 'health topic';
  const name = fullName(settings, HEALTH);
  const consequence = 'Delivery goes on, but no failing receiver is announced';
  if (!topics.has(name)) {
    const { detail, fix } = await checkMissing(client, [name], settings);
    return { check, status: 'warn', detail: `${detail}. ${consequence}`, fix };
  }
  const [lacked] = await missingAcls(client, brokers[0]!, { read: [], write: [name], groups: [] });
  if (!lacked) return { check, status: 'ok', detail: `${name} is there` };
  const fix = 'grant the ACLs that `callbackd topics` prints';
  return { check, status: 'warn', detail: `this user lacks ${lacked}. ${consequence}`, fix };
}
