import type { Settings } from '../../config/settings.js';
import type { Source } from '../../contract/sources/source.js';
import type { Finding } from '../../runtime/finding.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import type { BrokerId, KafkaClient, Metadata } from '../client/client.js';
import { createClient } from '../client/create-client.js';
import { explain } from '../errors.js';
import { topicPlan } from '../topic-plan.js';
import { missingAcls } from './acls.js';
import { checkHealthTopic } from './health-topic.js';
import { inspectRegistry } from './registry.js';
import { checkSource } from './sources.js';
import { checkMissing, checkSettings } from './topics.js';

const CONNECT_TIMEOUT_MS = 15_000;

/** The checks of Kafka and the schema registry that `callbackd doctor` runs. They change nothing. */
export async function inspectKafka(settings: Settings, sources: Source[] = []): Promise<Finding[]> {
  const client = createClient(settings);
  const cluster = inspectCluster(client, settings, sources)
    .catch((error): Finding => {
      const fix = "check CALLBACKD_KAFKA_BROKERS, and the TLS and SASL settings, against the brokers' listener";
      return { check: 'brokers', status: 'fail', detail: explain(error), fix };
    })
    .finally(() => client.close());
  return (await Promise.all([cluster, inspectRegistry(settings)])).flat();
}

async function inspectCluster(client: KafkaClient, settings: Settings, sources: Source[]): Promise<Finding[]> {
  await withTimeout(CONNECT_TIMEOUT_MS, client.connect());
  const { brokers, topics } = await client.metadata('all');
  const reachability = await checkBrokers(client, brokers);
  if (reachability.status === 'fail') return [reachability];

  const plan = topicPlan(settings);
  const names = plan.topics.filter(({ optional }) => !optional).map(({ name }) => name);
  const present = names.filter((name) => topics.has(name));
  const missing = names.filter((name) => !topics.has(name));
  const lackedAcls = await missingAcls(client, brokers[0]!, {
    read: plan.groups.flatMap((group) => group.topics).filter((name) => topics.has(name)),
    write: present,
    groups: plan.groups.map(({ name }) => name),
  });
  return [
    reachability,
    await checkMissing(client, missing, settings),
    ...checkLeaders(topics, present),
    checkAcls(lackedAcls),
    await checkHealthTopic(client, { brokers, topics }, settings),
    ...(present.length > 0 ? await checkSettings(client, present, brokers.length, settings) : []),
    ...(await Promise.all(sources.map((source) => checkSource(client, { brokers, topics }, source, settings)))),
  ];
}

/** A bootstrap broker may answer even though the addresses that the cluster advertises can't be reached from here. */
async function checkBrokers(client: KafkaClient, brokers: BrokerId[]): Promise<Finding> {
  const check = 'brokers';
  const results = await Promise.allSettled(brokers.map((broker) => client.connectToBroker(broker)));
  const failures = results.filter((each) => each.status === 'rejected').map(({ reason }) => explain(reason));
  const summary = `${brokers.length - failures.length} of ${brokers.length} answer`;
  if (failures.length === 0) return { check, status: 'ok', detail: summary };
  const fix = "each address in the brokers' advertised.listeners must be reachable from here";
  return { check, status: 'fail', detail: `${summary}. ${failures.join('. ')}`, fix };
}

/** Returns no finding if every partition has a leader. */
function checkLeaders(topics: Metadata['topics'], names: string[]): Finding[] {
  const leaderless = names.filter((name) => topics.get(name)!.some(({ leader }) => leader < 0));
  if (leaderless.length === 0) return [];
  const detail = `a partition has no leader in ${leaderless.join(', ')}`;
  return [{ check: 'leaders', status: 'fail', detail, fix: 'start the brokers that hold its replicas' }];
}

function checkAcls(lacked: string[]): Finding {
  const check = 'Kafka rights';
  if (lacked.length === 0) return { check, status: 'ok', detail: 'this user may read, write and join the groups' };
  const fix = 'grant the ACLs that `callbackd topics` prints';
  return { check, status: 'fail', detail: `this user lacks ${lacked.join(', ')}`, fix };
}
