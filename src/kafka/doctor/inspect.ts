import type { Settings } from '../../config/settings.js';
import type { Finding } from '../../runtime/finding.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import { type Brokers, Client } from '../client/client.js';
import { explain } from '../errors.js';
import { inspectRegistry } from './registry.js';
import { missingAcls } from './acls.js';
import { checkMissing, checkSettings } from './topics.js';
import { topicPlan } from '../topic-plan.js';

const CONNECT_WITHIN_MS = 15_000;

/** Checks that Kafka and the registry are fit for the service. It changes nothing. */
export async function inspectKafka(settings: Settings): Promise<Finding[]> {
  const client = new Client(settings);
  const cluster = inspectCluster(client, settings)
    .catch((error): Finding => {
      const fix = "check CALLBACKD_KAFKA_BROKERS, and the TLS and SASL settings, against the brokers' listener";
      return { check: 'brokers', status: 'fail', detail: explain(error), fix };
    })
    .finally(() => client.destroy());
  return (await Promise.all([cluster, inspectRegistry(settings)])).flat();
}

async function inspectCluster(client: Client, settings: Settings): Promise<Finding[]> {
  const brokers = client.brokers();
  await withTimeout(CONNECT_WITHIN_MS, brokers.connect());
  await brokers.refreshMetadata();
  const reach = await judgeBrokers(brokers);
  if (reach.status === 'fail') return [reach];

  const admin = client.kafka.admin();
  await admin.connect();
  const plan = topicPlan(settings);
  const listed = new Set(await admin.listTopics());
  const names = plan.topics.map(({ name }) => name);
  const present = names.filter((name) => listed.has(name));
  const missing = names.filter((name) => !listed.has(name));
  const lacked = await missingAcls(brokers, {
    read: plan.groups.flatMap(({ topics }) => topics).filter((name) => listed.has(name)),
    write: present,
    groups: plan.groups.map(({ name }) => name),
  });
  return [
    reach,
    await checkMissing(admin, missing, settings),
    ...judgeLeaders(brokers, present),
    judgeRights(lacked),
    ...(present.length > 0 ? await checkSettings(admin, present, brokers.getNodeIds().length, settings) : []),
  ];
}

/** The first broker may answer though the addresses that the cluster gives out can't be reached from here. */
async function judgeBrokers(brokers: Brokers): Promise<Finding> {
  const check = 'brokers';
  const ids = brokers.getNodeIds();
  const tries = await Promise.allSettled(ids.map((id) => brokers.findBroker({ nodeId: String(id) })));
  const failures = tries.filter((each) => each.status === 'rejected').map(({ reason }) => explain(reason));
  const answer = `${ids.length - failures.length} of ${ids.length} answer`;
  if (failures.length === 0) return { check, status: 'ok', detail: answer };
  const fix = "each address in the brokers' advertised.listeners must be reachable from here";
  return { check, status: 'fail', detail: `${answer}. ${failures.join('. ')}`, fix };
}

/** Nothing while every partition has a leader. */
function judgeLeaders(brokers: Brokers, topics: string[]): Finding[] {
  const leaderless = topics.filter((topic) =>
    brokers.findTopicPartitionMetadata(topic).some(({ leader }) => leader < 0),
  );
  if (leaderless.length === 0) return [];
  const detail = `a partition has no leader in ${leaderless.join(', ')}`;
  return [{ check: 'leaders', status: 'fail', detail, fix: 'start the brokers that hold its replicas' }];
}

function judgeRights(lacked: string[]): Finding {
  const check = 'Kafka rights';
  if (lacked.length === 0) return { check, status: 'ok', detail: 'this user may read, write and join the groups' };
  const fix = 'grant the ACLs that `callbackd topics` prints';
  return { check, status: 'fail', detail: `this user lacks ${lacked.join(', ')}`, fix };
}
