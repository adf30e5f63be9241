import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import kafkajs from 'kafkajs';
import { pino } from 'pino';
import { afterAll, describe, expect, it, type TestContext } from 'vitest';
import { loadSettings } from '../../../src/config/settings.js';
import { Cluster } from '../../../src/kafka/cluster.js';
import { Consumers } from '../../../src/kafka/consumers.js';
import { inspectKafka } from '../../../src/kafka/doctor/inspect.js';
import { KafkaPublisher } from '../../../src/kafka/publisher.js';
import { type TopicPlan, topicPlan } from '../../../src/kafka/topic-plan.js';
import { startKafka } from '../../../src/dev/servers/kafka.js';
import { newAuthority } from '../../support/merchants/authority.js';
import { Topics } from '../../support/topics.js';
import { until } from '../../support/until.js';

const folder = await mkdtemp(join(tmpdir(), 'callbackd-secured-'));
const authority = await newAuthority();
const [broker, client, stranger] = await Promise.all([
  authority.issue('broker'),
  authority.issue('client'),
  newAuthority(),
]);
await writeFile(join(folder, 'broker.pem'), broker.key + broker.cert);
await writeFile(join(folder, 'ca.pem'), authority.cert);

const PASSWORD = 'pass-w0rd';
const login = (module: string, more = '') => `org.apache.kafka.common.security.${module} required ${more};`;
const kafka = await startKafka(folder, {
  listeners: { MUTUAL: 'SSL', SECURE: 'SASL_SSL' },
  formatArgs: [256, 512].flatMap((bits) => ['--add-scram', `SCRAM-SHA-${bits}=[name=root,password=${PASSWORD}]`]),
  properties: {
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': join(folder, 'broker.pem'),
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': join(folder, 'ca.pem'),
    'listener.name.mutual.ssl.client.auth': 'required',
    'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
    'listener.name.secure.plain.sasl.jaas.config': login(
      'plain.PlainLoginModule',
      ['root', 'least', 'lacking'].map((user) => `user_${user}="${PASSWORD}"`).join(' '),
    ),
    'listener.name.secure.scram-sha-256.sasl.jaas.config': login('scram.ScramLoginModule'),
    'listener.name.secure.scram-sha-512.sasl.jaas.config': login('scram.ScramLoginModule'),
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'super.users': 'User:ANONYMOUS;User:root;User:CN=client',
  },
});
const topics = new Topics(kafka.brokers, '');
afterAll(async () => {
  await topics.close({ keep: true });
  await kafka.kill();
  await rm(folder, { recursive: true, force: true });
});

const sasl = (SASL_MECHANISM: string, SASL_USERNAME = 'root') => ({
  BROKERS: kafka.listener('SECURE').join(),
  TLS_CA: authority.cert,
  SASL_MECHANISM,
  SASL_USERNAME,
  SASL_PASSWORD: PASSWORD,
});
const mutual = { BROKERS: kafka.listener('MUTUAL').join(), TLS_CA: authority.cert };

function settingsOf(prefix: string, connection: Record<string, string | undefined>, more = {}) {
  const variables = Object.entries(connection).map(([name, value]) => [`CALLBACKD_KAFKA_${name}`, value]);
  return loadSettings({ ...Object.fromEntries(variables), CALLBACKD_TOPIC_PREFIX: prefix, ...more });
}

/** The real cluster, consumers and publisher, with a fake engine that only records what it is given. */
function connect({ onTestFinished }: TestContext, settings) {
  const handed: Record<string, any>[] = [];
  const take = async (item) => void handed.push(item);
  const cluster = new Cluster(settings, pino({ enabled: false }));
  const engine = {
    input: take,
    ticket: take,
    room: () => 1,
    isReadyForInput: () => true,
    isReadyForTicket: () => true,
  };
  const consumers = new Consumers(cluster, engine, () => {});
  const started = cluster.start().then(() => consumers.start());
  started.catch(() => {});
  onTestFinished(() => consumers.stop().then(() => cluster.close()));

  async function roundTrip() {
    await started;
    await until(() => consumers.notReady() === undefined);
    const publisher = new KafkaPublisher(cluster);
    const value = JSON.stringify({ id: 'pay-1', url: 'https://shop.example/', body: 'paid' });
    await publisher.ticket({ callback: 'a'.repeat(32), state: 'b'.repeat(24), version: 1, dueAt: Date.now() });
    await until(() =>
      publisher.submit('requested', [{ key: 'pay-1', value }]).then(
        () => true,
        () => false,
      ),
    );
    await until(
      () => handed.some(({ version }) => version === 1) && handed.some(({ request }) => request?.id === 'pay-1'),
    );
    await until(async () => (await cluster.lag().catch(() => [{ lag: 1 }])).every(({ lag }) => lag === 0));
  }
  return { cluster, consumers, roundTrip };
}

const failures = async (settings) => (await inspectKafka(settings)).filter(({ status }) => status === 'fail');

function create(plan: TopicPlan) {
  return topics.admin.createTopics({ topics: plan.topics.map(({ name }) => ({ topic: name })), waitForLeaders: false });
}

function grant(user: string, acls: TopicPlan['acls']) {
  const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;
  const acl = acls.flatMap(({ resource, name, operations }) =>
    operations.map((operation) => ({
      resourceType: AclResourceTypes[resource.toUpperCase()],
      resourceName: name,
      resourcePatternType: ResourcePatternTypes.LITERAL,
      principal: `User:${user}`,
      host: '*',
      operation: AclOperationTypes[operation.replace(/\B[A-Z]/, '_$&').toUpperCase()],
      permissionType: AclPermissionTypes.ALLOW,
    })),
  );
  return topics.admin.createAcls({ acl });
}

describe('a secured cluster', () => {
  it.for([
    ['a client certificate', { ...mutual, TLS_CERT: client.cert, TLS_KEY: client.key }],
    ['SASL PLAIN', sasl('plain')],
    ['SCRAM-SHA-256', sasl('scram-sha-256')],
    ['SCRAM-SHA-512', sasl('scram-sha-512')],
  ] as const)('is written and read over TLS with %s', async ([, connection], test) => {
    const settings = settingsOf('secure', connection);
    await create(topicPlan(settings));
    await connect(test, settings).roundTrip();
    expect(await failures(settings)).toEqual([]);
  });

  it.for([
    ['a wrong password', { ...sasl('plain'), SASL_PASSWORD: 'wrong' }, /check CALLBACKD_KAFKA_SASL_MECHANISM/],
    ['a wrong SCRAM password', { ...sasl('scram-sha-512'), SASL_PASSWORD: 'wrong' }, /_PASSWORD/],
    ['another authority', { ...sasl('plain'), TLS_CA: stranger.cert }, /certificate.*_TLS_CA/],
    ['no TLS', { ...sasl('plain'), TLS_CA: undefined }, /CALLBACKD_KAFKA_TLS/],
    ['no SASL', { ...mutual, BROKERS: kafka.listener('SECURE').join() }, /_SASL_MECHANISM/],
    ['no client certificate', mutual, /CALLBACKD_KAFKA_TLS/],
  ] as const)('refuses %s, and the message names the setting', async ([, connection, message], test) => {
    const settings = settingsOf('refused', connection);
    const { cluster } = connect(test, settings);
    const finding = { check: 'brokers', detail: expect.stringMatching(message) };
    await test.expect.poll(() => failures(settings), { timeout: 30_000 }).toMatchObject([finding]);
    await test.expect.poll(() => cluster.problem(), { timeout: 30_000 }).toMatch(message);
  });

  it.concurrent(
    'makes a user who may not create topics wait for them, and then needs only the ACLs that `topics` prints',
    async (test) => {
      const settings = settingsOf('least', sasl('plain', 'least'));
      const { cluster, roundTrip } = connect(test, settings);
      const message = /missing topics: least.requested, .*may not create.*`callbackd topics`/;
      await test.expect.poll(() => cluster.problem(), { timeout: 30_000 }).toMatch(message);
      expect(await failures(settings)).toMatchObject([{ check: 'topics' }, { check: 'Kafka rights' }]);

      const plan = topicPlan({ ...settings, createTopics: false });
      await create(plan);
      await grant('least', plan.acls);
      await roundTrip();
      expect(await failures(settings)).toEqual([]);
    },
  );

  it.concurrent('has doctor name each ACL that the user lacks, without writing a record', async (test) => {
    const settings = settingsOf('lacking', sasl('plain', 'lacking'), { CALLBACKD_CREATE_TOPICS: 'false' });
    const plan = topicPlan(settings);
    const withheld = {
      'topic lacking.outcome': 'Write',
      'topic lacking.retry.1h': 'Read',
      'group lacking.command': 'Read',
    };
    await create(plan);
    await grant(
      'lacking',
      plan.acls.map((acl) => ({
        ...acl,
        operations: acl.operations.filter((operation) => operation !== withheld[`${acl.resource} ${acl.name}`]),
      })),
    );
    const detail =
      'this user lacks Read on topic lacking.retry.1h, Write on topic lacking.outcome, Read on group lacking.command';
    await test.expect.poll(() => failures(settings), { timeout: 30_000 }).toMatchObject([{ detail }]);
    const { consumers } = connect(test, settings);
    await test.expect
      .poll(() => consumers.notReady(), { timeout: 30_000 })
      .toMatch(/^lacking.command: .*grant the ACLs/);
    expect(await topics.admin.fetchTopicOffsets('lacking.requested')).toMatchObject([{ high: '0' }]);
  });
});
