// What any implementation of `KafkaClient` must do. The client under test is reached only through `createClient` and
// the interface. TLS, SASL and ACLs need a broker of their own, so ../secured.test.ts has that part of the contract.
import { createServer } from 'node:net';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { loadSettings } from '../../../../src/config/settings.js';
import type { FetchOptions, FetchResult, GroupMember, KafkaClient } from '../../../../src/kafka/client/client.js';
import { createClient } from '../../../../src/kafka/client/create-client.js';
import { BrokerError, ConnectionError, hasCode } from '../../../../src/kafka/client/errors.js';
import { readBatches } from '../../../../src/kafka/record-batch/read.js';
import { writeBatch } from '../../../../src/kafka/record-batch/write.js';
import { listen } from '../../../support/merchants/listen.js';
import { servers, uniqueName } from '../../../support/servers.js';
import { Topics } from '../../../support/topics.js';
import { until } from '../../../support/until.js';

const prefix = uniqueName();
const outsider = new Topics(servers.brokers, prefix);
afterAll(() => outsider.close());

const COMMITTED: FetchOptions = { maxWaitMs: 0, isolation: 'read_committed' };
const newName = () => `${prefix}.${uniqueName()}`;

function newClient(brokers = servers.brokers.join()) {
  const client = createClient(loadSettings({ CALLBACKD_KAFKA_BROKERS: brokers }));
  onTestFinished(() => client.close());
  return client;
}

async function connect(topics: string[] | 'all' = 'all') {
  const client = newClient();
  await client.connect();
  await client.metadata(topics);
  return client;
}

/** Repeats a call until it succeeds. A new topic or a new cluster takes a moment to be ready. */
const eventually = <T>(call: () => Promise<T>) => until(() => call().catch(() => undefined), { what: String(call) });

/** A new topic with two partitions, once its leader serves them. The test cluster has one broker. */
async function newTopic(config = {}) {
  const topic = newName();
  await (await connect()).createTopics([{ name: topic, partitions: 2, config }]);
  return eventually(async () => {
    const client = await connect([topic]);
    const partitions = (await client.metadata([topic])).topics.get(topic)!;
    const { leader } = partitions[0];
    await client.listOffsets(leader, partitions, { at: 'latest', isolation: 'read_committed' });
    const from = (partition: number, offset = 0, maxBytes = 2 ** 20) => ({ topic, partition, offset, maxBytes });
    return { client, topic, leader, from };
  });
}

function batchOf(...values: string[]) {
  const records = values.map((value) => ({ key: null, value: Buffer.from(value), headers: [] }));
  return writeBatch(records, Date.now());
}

function valuesIn({ batches, abortedTransactions }: FetchResult) {
  const records = [...readBatches(batches ?? Buffer.alloc(0), abortedTransactions)];
  return records.flatMap(({ value }) => value?.toString() ?? []);
}

const codeOf = (error: unknown) => (error instanceof BrokerError ? error.code : error);
const failureOf = (call: Promise<unknown>) => call.then(() => 'no failure', codeOf);
const byPartition = <T extends { partition: number }>(items: T[]) =>
  items.toSorted((a, b) => a.partition - b.partition);

describe('connections', () => {
  it('reports a port that nothing listens on as a failed connection, with its address', async () => {
    const server = await listen(createServer());
    server.close();
    const broker = `127.0.0.1:${server.port}`;
    const error = await failureOf(newClient(broker).connect());
    expect(error).toBeInstanceOf(ConnectionError);
    expect(error).toMatchObject({ kind: 'failed', broker, message: expect.stringContaining('ECONNREFUSED') });
  });

  it('reports a server that hangs up as a closed connection', async () => {
    const server = await listen(createServer((socket) => socket.once('data', () => socket.end())));
    onTestFinished(() => server.close());
    const error = await failureOf(newClient(`127.0.0.1:${server.port}`).connect());
    expect(error).toBeInstanceOf(ConnectionError);
    expect(error).toMatchObject({ kind: 'closed' });
  });

  it('connects if any one of the bootstrap brokers answers', async () => {
    const server = await listen(createServer());
    server.close();
    const client = newClient([...Array(5).fill(`127.0.0.1:${server.port}`), ...servers.brokers].join());
    await client.connect();
    const { brokers } = await client.metadata('all');
    await expect(client.connectToBroker(brokers[0])).resolves.toBeUndefined();
  });

  it('answers other calls during a fetch, and rejects that fetch and every later call once it is closed', async () => {
    const { client, topic, leader, from } = await newTopic();
    await client.fetch(leader, [from(0)], COMMITTED);
    const fetching = failureOf(client.fetch(leader, [from(0)], { ...COMMITTED, maxWaitMs: 8000 }));
    await client.metadata([topic]);
    client.close();
    expect(await fetching).toBeInstanceOf(Error);
    await expect(client.metadata([topic])).rejects.toThrow(Error);
  });
});

describe('topics', () => {
  it('describes the named topics, with their partitions in order, or all topics', async () => {
    const [{ client, topic, leader }, other] = [await newTopic(), await newTopic()];
    const partition = (partition: number) => ({
      topic,
      partition,
      leader,
      replicas: [leader],
      inSyncReplicas: [leader],
    });
    await client.metadata([other.topic]);
    expect(await client.metadata([topic])).toEqual({
      brokers: [leader],
      topics: new Map([[topic, [partition(0), partition(1)]]]),
    });
    expect([...(await client.metadata('all')).topics.keys()]).toEqual(expect.arrayContaining([topic, other.topic]));
  });

  it('answers overlapping metadata calls each with its own topics', async () => {
    const [{ client, topic }, other] = [await newTopic(), await newTopic()];
    const answers = await Promise.all([topic, other.topic, topic].map((name) => client.metadata([name])));
    expect(answers.map(({ topics }) => [...topics.keys()])).toEqual([[topic], [other.topic], [topic]]);
  });

  it('sees added partitions without reconnecting', async () => {
    const { client, topic } = await newTopic();
    await outsider.admin.createPartitions({ topicPartitions: [{ topic, count: 3 }] });
    const count = async () => (await client.metadata([topic])).topics.get(topic)!.length;
    await expect.poll(count, { timeout: 20_000 }).toBe(3);
  });

  it('rejects the metadata of a missing topic', async () => {
    expect(await failureOf((await connect()).metadata([newName()]))).toBe('UNKNOWN_TOPIC_OR_PARTITION');
  });

  it("creates a topic once, with its settings and the broker's defaults for the rest", async () => {
    const { client, topic } = await newTopic({ 'retention.ms': '60000', 'segment.ms': undefined });
    expect(await client.createTopics([{ name: topic }])).toBe(false);
    expect((await client.describeConfigs([topic])).get(topic)).toMatchObject({
      'retention.ms': '60000',
      'segment.ms': '604800000',
    });
  });

  it('says why a topic cannot be created, stays usable, and creates nothing when it only validates', async () => {
    const [client, name] = [await connect(), newName()];
    expect([
      await failureOf(client.createTopics([{ name, replicationFactor: 9 }])),
      await failureOf(client.createTopics([{ name, config: { 'retention.ms': 'long' } }])),
      await failureOf(client.createTopics([{ name: 'not a valid name' }], { validateOnly: true })),
    ]).toEqual(['INVALID_REPLICATION_FACTOR', 'INVALID_CONFIG', 'OTHER']);
    expect(await client.createTopics([{ name }], { validateOnly: true })).toBe(true);
    expect(await client.createTopics([{ name }])).toBe(true);
  });
});

describe('records', () => {
  it('fetches the batches that were produced, as bytes, with the end of the log', async () => {
    const { client, topic, leader, from } = await newTopic();
    const batches = new Map([batchOf('a', 'b'), batchOf('c')].entries());
    expect(await client.produce(leader, topic, batches)).toEqual(new Map());

    const results = byPartition(await client.fetch(leader, [from(1), from(0)], COMMITTED));
    expect(results).toMatchObject([
      { topic, partition: 0, highWatermark: 2, lastStableOffset: 2, batches: batches.get(0) },
      { topic, partition: 1, highWatermark: 1, lastStableOffset: 1, batches: batches.get(1) },
    ]);
    expect(results.map(({ error }) => error)).toEqual([undefined, undefined]);
  });

  it("writes the other partitions' batches, once, when one partition refuses its own", async () => {
    const { client, topic, leader, from } = await newTopic({ 'max.message.bytes': '500' });
    const batches = new Map([batchOf('x'.repeat(1000)), batchOf('fits'), batchOf('no such partition')].entries());
    const errors = await client.produce(leader, topic, batches);
    expect(Object.fromEntries(Array.from(errors, ([partition, error]) => [partition, codeOf(error)]))).toEqual({
      0: 'MESSAGE_TOO_LARGE',
      2: 'UNKNOWN_TOPIC_OR_PARTITION',
    });
    expect(byPartition(await client.fetch(leader, [from(0), from(1)], COMMITTED)).map(valuesIn)).toEqual([
      [],
      ['fits'],
    ]);
  });

  it("returns the other partitions' records when the fetch of one fails", async () => {
    const { client, topic, leader, from } = await newTopic();
    await client.produce(leader, topic, new Map([[1, batchOf('a')]]));
    const results = byPartition(await client.fetch(leader, [from(0, 99), from(1), from(7)], COMMITTED));
    expect(results.map(({ error }) => codeOf(error))).toEqual([
      'OFFSET_OUT_OF_RANGE',
      undefined,
      'UNKNOWN_TOPIC_OR_PARTITION',
    ]);
    expect(valuesIn(results[1])).toEqual(['a']);
  });

  it('returns the first batch whole, and no more, when it is over the size limit', async () => {
    const { client, topic, leader, from } = await newTopic();
    for (const value of ['first', 'second']) await client.produce(leader, topic, new Map([[0, batchOf(value)]]));
    expect((await client.fetch(leader, [from(0, 0, 1)], COMMITTED)).map(valuesIn)).toEqual([['first']]);
  });

  it('holds a fetch until a record arrives', async () => {
    const { client, topic, leader, from } = await newTopic();
    const fetching = client.fetch(leader, [from(0)], { ...COMMITTED, maxWaitMs: 8000 });
    await (await connect([topic])).produce(leader, topic, new Map([[0, batchOf('late')]]));
    expect((await fetching).map(valuesIn)).toEqual([['late']]);
  });

  it('stops at an open transaction unless it reads uncommitted records, and lists an aborted one', async () => {
    const { client, topic, leader, from } = await newTopic();
    await client.produce(leader, topic, new Map([[0, batchOf('before')]]));
    const transaction = await outsider.transaction();
    await transaction.send({ topic, messages: [{ partition: 0, value: 'in the transaction' }] });
    await client.produce(leader, topic, new Map([[0, batchOf('after')]]));
    const fetch = async (isolation) => (await client.fetch(leader, [from(0)], { maxWaitMs: 0, isolation }))[0];
    const offset = async (at, isolation) => (await client.listOffsets(leader, [from(0)], { at, isolation }))[0];

    expect(await fetch('read_committed')).toMatchObject({ lastStableOffset: 1, highWatermark: 3 });
    expect(valuesIn(await fetch('read_committed'))).toEqual(['before']);
    expect(valuesIn(await fetch('read_uncommitted'))).toEqual(['before', 'in the transaction', 'after']);
    expect([
      await offset('earliest', 'read_committed'),
      await offset('latest', 'read_committed'),
      await offset('latest', 'read_uncommitted'),
      await offset(0, 'read_committed'),
      await offset(Date.now() + 60_000, 'read_committed'),
    ]).toEqual([0, 1, 3, 0, -1].map((offset) => ({ topic, partition: 0, offset })));

    await transaction.abort();
    await until(async () => (await fetch('read_committed')).lastStableOffset === 4);
    const afterAbort = await fetch('read_committed');
    expect(afterAbort.abortedTransactions).toEqual([{ producerId: expect.any(BigInt), firstOffset: 1n }]);
    expect(valuesIn(afterAbort)).toEqual(['before', 'after']);
  });
});

describe('consumer groups', () => {
  /** A group with one member, which has been assigned both partitions of a new topic. */
  async function newGroup() {
    const { topic } = await newTopic();
    const groupId = newName();
    const partitions = [0, 1].map((partition) => ({ topic, partition }));
    const outside: GroupMember = { groupId, memberId: '', generationId: -1 };
    const { client, coordinator } = await eventually(async () => {
      const client = await connect([topic]);
      const coordinator = await client.findCoordinator(groupId);
      await client.committedOffsets(coordinator, groupId, partitions);
      return { client, coordinator };
    });
    async function join(through: KafkaClient, previous: GroupMember) {
      const subscription = { topics: [topic], assignor: 'roundrobin', sessionTimeoutMs: 30_000 };
      const { members, ...joined } = await through.joinGroup(coordinator, previous, subscription);
      return { members, member: { groupId, ...joined } };
    }
    const { member, members } = await join(client, outside);
    const assigned = await client.syncGroup(coordinator, member, new Map([[member.memberId, partitions]]));
    return { client, coordinator, groupId, topic, partitions, outside, join, member, members, assigned };
  }

  it('gives the first member an id, makes it the leader, and returns its assignment', async () => {
    const { client, coordinator, groupId, partitions, member, members, assigned } = await newGroup();
    expect(members).toEqual([member.memberId]);
    expect(assigned).toEqual(partitions);
    await client.heartbeat(coordinator, member);
    // Kafka's tools and lag exporters show only groups of this type.
    const { groups } = await outsider.admin.describeGroups([groupId]);
    expect(groups).toMatchObject([{ state: 'Stable', protocolType: 'consumer', protocol: 'roundrobin' }]);
  });

  it('stores committed offsets, and returns -1 where there is none and nothing that was not asked for', async () => {
    const { client, coordinator, groupId, partitions, member } = await newGroup();
    const committed = { ...partitions[0], offset: 2 ** 40 };
    await client.commitOffsets(coordinator, member, [committed]);
    expect(byPartition(await client.committedOffsets(coordinator, groupId, partitions))).toEqual([
      committed,
      { ...partitions[1], offset: -1 },
    ]);
    expect(await client.committedOffsets(coordinator, groupId, [])).toEqual([]);
  });

  it('signals a rebalance when a second member joins, and then refuses the old generation', async () => {
    const { client, coordinator, topic, partitions, outside, join, member } = await newGroup();
    const secondClient = await connect([topic]);
    const joining = join(secondClient, outside);
    await until(() => client.heartbeat(coordinator, member).catch((error) => hasCode(error, 'REBALANCE_IN_PROGRESS')));

    const [first, second] = [await join(client, member), await joining];
    expect(first.member).toEqual({ ...member, generationId: member.generationId + 1 });
    expect([first.members.toSorted(), second.members]).toEqual([[member.memberId, second.member.memberId].sort(), []]);
    const assignments = new Map([
      [member.memberId, []],
      [second.member.memberId, partitions],
    ]);
    const assigned = await Promise.all([
      client.syncGroup(coordinator, first.member, assignments),
      secondClient.syncGroup(coordinator, second.member, new Map()),
    ]);
    expect(assigned).toEqual([[], partitions]);

    const offsets = [{ ...partitions[0], offset: 1 }];
    expect(await failureOf(client.commitOffsets(coordinator, member, offsets))).toBe('ILLEGAL_GENERATION');
    expect(await failureOf(client.heartbeat(coordinator, member))).toBe('ILLEGAL_GENERATION');
  });

  it('no longer knows a member that has left', async () => {
    const { client, coordinator, member } = await newGroup();
    await client.leaveGroup(coordinator, member);
    expect(await failureOf(client.heartbeat(coordinator, member))).toBe('UNKNOWN_MEMBER_ID');
  });
});
