import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs from 'kafkajs';
import { pino } from 'pino';
import { afterAll, describe, expect, it, type TestContext } from 'vitest';
import { loadSettings } from '../../../src/config/settings.js';
import { createClient } from '../../../src/kafka/client/create-client.js';
import { Cluster } from '../../../src/kafka/cluster.js';
import { Consumers } from '../../../src/kafka/consumers.js';
import { inspectKafka } from '../../../src/kafka/doctor/inspect.js';
import { KafkaPublisher } from '../../../src/kafka/publisher.js';
import { tailOutcomes } from '../../../src/kafka/tail.js';
import { bearerSignIn } from '../../../src/kafka/tokens/broker-sign-in.js';
import { QUICK_AND_SMALL, startKafka } from '../../../src/dev/servers/kafka.js';
import { SourceConsumer } from '../../../src/kafka/sources/source-consumer.js';
import { type TopicPlan, topicPlan, withSources } from '../../../src/kafka/topic-plan.js';
import { newAuthority } from '../../support/merchants/authority.js';
import { startReceiver } from '../../support/receiver.js';
import { startService } from '../../support/service.js';
import { startTokenIssuer } from '../../support/token-issuer.js';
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

const SESSION_MS = 3000;
const PASSWORD = 'pass-w0rd';
const login = (module: string, more = '') => `org.apache.kafka.common.security.${module} required ${more};`;
const issuer = await startTokenIssuer({ root: 600, brief: 4 });
const kafka = await startKafka(folder, {
  listeners: { MUTUAL: 'SSL', SECURE: 'SASL_SSL', OAUTH: 'SASL_SSL' },
  javaOptions: [...QUICK_AND_SMALL, issuer.javaOption],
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
      ['root', 'least', 'lacking', 'reader'].map((user) => `user_${user}="${PASSWORD}"`).join(' '),
    ),
    'listener.name.secure.scram-sha-256.sasl.jaas.config': login('scram.ScramLoginModule'),
    'listener.name.secure.scram-sha-512.sasl.jaas.config': login('scram.ScramLoginModule'),
    ...issuer.brokerProperties('OAUTH'),
    'listener.name.oauth.oauthbearer.connections.max.reauth.ms': SESSION_MS,
    'listener.name.secure.scram-sha-256.connections.max.reauth.ms': SESSION_MS,
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'super.users': 'User:ANONYMOUS;User:root;User:brief;User:CN=client',
  },
});
const topics = new Topics(kafka.brokers, '');
afterAll(async () => {
  await topics.close({ keep: true });
  await kafka.kill();
  issuer.close();
  await rm(folder, { recursive: true, force: true });
});

const sasl = (SASL_MECHANISM: string, SASL_USERNAME = 'root') => ({
  BROKERS: kafka.listener('SECURE').join(),
  TLS_CA: authority.cert,
  SASL_MECHANISM,
  SASL_USERNAME,
  SASL_PASSWORD: PASSWORD,
});
const bearer = { BROKERS: kafka.listener('OAUTH').join(), TLS_CA: authority.cert, SASL_MECHANISM: 'oauthbearer' };
const oauth = {
  ...bearer,
  OAUTH_TOKEN_URL: issuer.tokenUrl,
  SASL_USERNAME: 'root',
  SASL_PASSWORD: issuer.clientSecret,
};
const mutual = { BROKERS: kafka.listener('MUTUAL').join(), TLS_CA: authority.cert };

const variablesOf = (connection: Record<string, string | undefined>) =>
  Object.fromEntries(Object.entries(connection).map(([name, value]) => [`CALLBACKD_KAFKA_${name}`, value]));

function settingsOf(prefix: string, connection: Record<string, string | undefined>, more = {}) {
  return loadSettings({ ...variablesOf(connection), CALLBACKD_TOPIC_PREFIX: prefix, ...more });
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
    [
      'OAuth client credentials and extensions',
      { ...oauth, OAUTH_EXTENSIONS: 'logicalCluster=lkc-1,identityPoolId=pool-1' },
    ],
  ] as const)('is written and read over TLS with %s', async ([, connection], test) => {
    const settings = settingsOf('secure', connection);
    await create(topicPlan(settings));
    await connect(test, settings).roundTrip();
    expect(await failures(settings)).toEqual([]);
  });

  it.for([
    ['a wrong password', { ...sasl('plain'), SASL_PASSWORD: 'wrong' }, /check CALLBACKD_KAFKA_SASL_MECHANISM/],
    ['a wrong SCRAM password', { ...sasl('scram-sha-512'), SASL_PASSWORD: 'wrong' }, /_PASSWORD/],
    ['a wrong client secret', { ...oauth, SASL_PASSWORD: 'wrong' }, /401 invalid_client.*_OAUTH_TOKEN_URL/],
    [
      'a token for another audience',
      { ...oauth, OAUTH_SCOPE: 'elsewhere' },
      /refused the token \(invalid_token\).*audience/,
    ],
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

  it.concurrent(
    'has a source say that it is forbidden, and lose nothing once it has the ACLs that `topics` prints',
    async (test) => {
      const settings = settingsOf('reader', sasl('plain', 'reader'));
      const source = { name: 'orders', topic: '.orders', format: 'plain', from: 'latest' } as const;
      await Promise.all([create(topicPlan(settings)), topics.create({ orders: {} }, 1)]);
      await until(() => topics.send('orders', [{ value: '"before the source"' }]).catch(() => false as const));

      const cluster = new Cluster(settings, pino({ enabled: false }));
      const written: string[] = [];
      let checkpoint;
      const consumer = new SourceConsumer(cluster, source, {
        checkpoints: { load: async () => checkpoint, begin: async (_, first) => (checkpoint ??= first), advance() {} },
        write: async (requests) => requests.map(({ value }) => void written.push(JSON.parse(String(value)).body)),
        count() {},
      } as never);
      test.onTestFinished(() => consumer.stop().then(() => cluster.close()));
      consumer.start();
      await until(() => consumer.hasStarted());
      expect(consumer.status().problem).toMatch(/^the topic .orders is forbidden.*`callbackd topics`/);
      const finding = async () =>
        (await inspectKafka(settings, [source])).find(({ check }) => check === 'source orders')!;
      expect((await finding()).detail).toBe(
        'this user lacks Read on topic .orders, Read on group reader.source.orders',
      );

      await topics.send('orders', [{ value: '"while forbidden"' }]);
      await grant('reader', withSources({ ...topicPlan(settings), acls: [] }, settings, [source]).acls);
      await until(() => written.length > 0 && consumer.status().problem === undefined);
      expect([written, (await finding()).status]).toEqual([['"while forbidden"'], 'ok']);
    },
  );

  it.concurrent('fails none of the overlapping calls of a client that outlives its SCRAM session', async (test) => {
    const client = createClient(settingsOf('secure', sasl('scram-sha-256')));
    test.onTestFinished(() => client.close());
    await client.connect();
    await client.metadata('all');
    const coordinator = await until(() => client.findCoordinator('idle').catch(() => undefined));
    const call = () => client.committedOffsets(coordinator, 'idle', [{ topic: 'secure.requested', partition: 0 }]);
    const afterSession = Date.now() + SESSION_MS + 500;
    while (Date.now() < afterSession) {
      const [offsets] = await Promise.all([call(), call(), sleep(20)]);
      expect(offsets).toMatchObject([{ offset: -1 }]);
    }
  });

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

describe('a cluster that takes OAuth tokens', () => {
  it('is waited for until the token file holds a good token, which doctor and tail then use', async (test) => {
    const path = join(folder, 'token');
    const settings = settingsOf('secure', { ...bearer, OAUTH_TOKEN_FILE: path });
    await create(topicPlan(settings));
    const { cluster } = connect(test, settings);
    const problem = () => test.expect.poll(() => cluster.problem(), { timeout: 30_000 });
    await problem().toMatch("CALLBACKD_KAFKA_OAUTH_TOKEN_FILE can't be read");
    await writeFile(path, 'garbage');
    await problem().toMatch('the broker refused the token');

    await writeFile(path, `${await bearerSignIn(settingsOf('secure', oauth))!.tokens.get()}\n`);
    await problem().toBeUndefined();
    expect(await failures(settings)).toEqual([]);
    const stop = new AbortController();
    await tailOutcomes(settings, { signal: stop.signal, onReady: () => stop.abort(), onOutcome() {} });
  });

  it('has nothing lost or repeated as tokens and sessions expire under load, or while the provider is away', async (test) => {
    const env = { ...variablesOf({ ...oauth, SASL_USERNAME: 'brief' }), CALLBACKD_PARTITIONS: '1' };
    const [service, receiver] = await Promise.all([startService({ brokers: kafka.brokers, env }), startReceiver()]);
    test.onTestFinished(() => receiver.close().then(() => service.close()));
    const ids: string[] = [];
    const produce = () => {
      const batch = Array.from({ length: 10 }, (_, index) => `pay-${ids.length + index}`);
      ids.push(...batch);
      return service.produce(...batch.map((id) => ({ id, url: receiver.url('/paid'), body: id })));
    };
    const outcomeIds = () => service.outcomes.map(({ id }) => id);
    const allEnded = () => until(() => new Set(outcomeIds()).size === ids.length, { timeoutMs: 60_000 });
    const complaints = () => service.logs.filter(({ msg }) => String(msg).startsWith('waiting for'));

    // Each token is renewed halfway through its life, so the first has expired by the time that three more have come.
    const [renewals, logged] = [process.env.FAULTS === 'full' ? 30 : 3, complaints().length];
    const lastToken = issuer.issued.length + renewals;
    await until(async () => (await produce(), issuer.issued.length >= lastToken), { everyMs: 100, timeoutMs: 200_000 });
    await allEnded();
    expect(complaints().slice(logged)).toEqual([]);
    expect(outcomeIds()).toHaveLength(ids.length);

    issuer.isAway = true;
    const why = 'the OAuth provider gave no token (it answered 503)';
    const readiness = async () => (await produce(), (await service.api.get('/readyz')).body.detail ?? 'ready');
    await test.expect.poll(readiness, { interval: 200, timeout: 30_000 }).toContain(why);
    issuer.isAway = false;
    await allEnded();

    expect(receiver.requests.map(({ text }) => text).sort()).toEqual(ids.sort());
    const log = service.output.join('\n');
    expect(log).toContain(why);
    expect([issuer.clientSecret, ...issuer.issued].filter((secret) => log.includes(secret))).toEqual([]);
  }, 300_000);
});
