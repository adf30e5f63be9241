import { SchemaRegistry, SchemaType } from '@kafkajs/confluent-schema-registry';
import { afterAll, describe, expect, it } from 'vitest';
import { tiersSchema } from '../../../../src/modules/overview/overview.schemas.js';
import { metric } from '../../../support/metrics.js';
import { startReceiver } from '../../../support/receiver.js';
import { servers, uniqueName } from '../../../support/servers.js';
import { startService } from '../../../support/service.js';
import { OUTBOX_ID, PAYMENT, recorded } from '../../../support/source-records.js';
import { Topics } from '../../../support/topics.js';
import { until } from '../../../support/until.js';
import { commandLine } from '../../cli/run.js';

const prefix = uniqueName();
const topics = new Topics(servers.brokers, prefix);
const receiver = await startReceiver();
const event = (id: string, more = {}) => ({ key: id, value: JSON.stringify({ id }), ...more });
const idsAt = (path: string) => receiver.at(path).map(({ text }) => JSON.parse(text).id);
/** A topic that has just been created may refuse a write for a moment. */
const send = (name: string, messages) => until(() => topics.send(name, messages).catch(() => false as const));

await topics.create(
  { payments: {}, outbox: {}, orders: { 'max.message.bytes': '4000000' }, growing: {}, renewed: {}, idle: {} },
  1,
);
const LAST_WEEK = Date.now() - 6 * 86_400_000;
const dated = (id: string, time: number) => event(id, { timestamp: String(time) });
await send('orders', [event('before the source')]);
await send('outbox', [recorded('outbox string with schema')]);
await send('growing', [dated('too old', LAST_WEEK), dated('since from', LAST_WEEK + 1000)]);

const plain = (name: string, more = '') =>
  `  ${name}: {topic: ${prefix}.${name}, format: plain, id: {field: /id}, url: "${receiver.url(`/${name}`)}", ${more}}`;
const config = `sources:
  payments:
    topic: ${prefix}.payments
    format: cloudevents
    types: [payment.*]
    tenant: { field: /merchantId }
    reference: { field: /orderNo }
  outbox: {topic: ${prefix}.outbox, format: debezium-outbox, from: earliest, url: "${receiver.url('/outbox')}"}
${plain('orders', 'orderingKey: {key: true}')}
${plain('growing', `from: ${LAST_WEEK + 1}`)}
${plain('renewed')}
${plain('idle')}
${plain('absent')}
`;
const service = await startService({ prefix, config, env: { CALLBACKD_SCHEMA_REGISTRY_URL: servers.registryUrl } });
const committed = async (name: string) =>
  (await topics.admin.fetchOffsets({ groupId: `${prefix}.source.${name}` }))[0]?.partitions.map(({ offset }) => offset);
const committedWhenReady = await committed('idle');
const callbackd = commandLine(service);
afterAll(() => Promise.all([service.close(), receiver.close(), topics.close({ keep: true })]));

const sourceView = async (name: string) =>
  tiersSchema.parse((await service.api.get('/v1/tiers')).body).sources.find((source) => source.name === name)!;

async function deleteTopic(name: string) {
  await topics.admin.deleteTopics({ topics: [`${prefix}.${name}`] });
  await until(async () => !(await topics.admin.listTopics()).includes(`${prefix}.${name}`));
}

describe.concurrent('a source', () => {
  it('has committed its start by the time that the service is ready', () => {
    expect(committedWhenReady).toEqual(['0']);
  });

  it("fans a CloudEvent out once, and passes over or rejects what it can't send", async () => {
    await service.api.put('/v1/tenants/shop-42', {});
    await service.api.put('/v1/tenants/shop-42/endpoints/orders', { url: receiver.url('/payments') });
    await send('payments', [
      recorded('cloudevents binary json'),
      recorded('cloudevents structured json'),
      recorded('cloudevents binary json', { ce_id: 'unwanted', ce_type: 'user.created' }),
      { key: 'order-1001', value: null },
      { ...recorded('cloudevents binary json', { ce_id: 'no-tenant' }), value: '{}' },
      recorded('cloudevents binary json', { ce_id: 'last' }),
    ]);
    for (const id of ['evt-1', 'last']) {
      const outcome = { status: 'delivered', reference: '9007199254740993', type: 'payment.succeeded' };
      expect(await service.outcome(`/payments#${id}~orders`)).toMatchObject(outcome);
    }
    expect(await service.outcome('/payments#no-tenant')).toMatchObject({ status: 'rejected', tenant: null });
    const copy = await until(() => service.rejected.find(({ headers }) => headers.ce_id === 'no-tenant'));
    expect(copy.headers).toMatchObject({
      'callbackd-reason': 'invalid',
      'callbackd-error': expect.stringContaining('tenant is missing: the field /merchantId'),
      'callbackd-source': 'payments',
      'callbackd-source-topic': `${prefix}.payments`,
      'callbackd-source-partition': '0',
      'callbackd-source-offset': '4',
    });
    const { body } = await service.api.get(`/v1/rejections?q=${encodeURIComponent('/payments#no-tenant')}`);
    expect(body.items).toMatchObject([{ source: 'payments', topic: `${prefix}.payments`, partition: 0, offset: 4 }]);

    await until(async () => (await sourceView('payments')).waiting === 0, { everyMs: 250 });
    expect(receiver.at('/payments').map(({ text }) => text)).toEqual([PAYMENT, PAYMENT]);
    const counts = ['relayed', 'rejected', 'unwanted_type', 'tombstone'].map((result) =>
      metric(service, 'callbackd_source_records_total', { source: 'payments', result }),
    );
    expect(await Promise.all(counts)).toEqual([3, 1, 1, 1]);
    expect(await metric(service, 'callbackd_consumer_lag', { source: 'payments', topic: `${prefix}.payments` })).toBe(
      0,
    );

    const check = await callbackd('sources check payments --last 5 --json');
    expect(check.code).toBe(1);
    expect(check.json()[0].items).toMatchObject([
      { offset: 1, result: 'relayed', request: { id: '/payments#evt-1', tenant: 'shop-42', body: PAYMENT } },
      { result: 'unwanted_type' },
      { result: 'tombstone' },
      { result: 'rejected', rejection: { reason: 'invalid' } },
      { offset: 5, result: 'relayed' },
    ]);
    expect(await topics.admin.fetchTopicOffsets(`${prefix}.payments`)).toMatchObject([{ high: '6' }]);
  });

  it('reads from the earliest if it is told to, and sends the JSON of Avro and Protobuf', async () => {
    expect(await service.outcome(OUTBOX_ID)).toMatchObject({ status: 'delivered', type: 'payment.succeeded' });
    const registry = new SchemaRegistry({ host: servers.registryUrl });
    const schema = JSON.stringify({ type: 'record', name: 'Paid', fields: [{ name: 'order', type: 'long' }] });
    const { id } = await registry.register({ type: SchemaType.AVRO, schema }, { subject: `${prefix}.outbox-value` });
    await send('outbox', [{ headers: { id: 'avro' }, value: await registry.encode(id, { order: 1001 }) }]);
    await service.outcome('avro');

    const proto = 'syntax = "proto3"; message Paid { int64 order = 1; }';
    const registered = await fetch(`${servers.registryUrl}/subjects/${prefix}.protobuf/versions`, {
      method: 'POST',
      headers: { 'content-type': 'application/vnd.schemaregistry.v1+json' },
      body: JSON.stringify({ schemaType: 'PROTOBUF', schema: proto }),
    });
    // The wire format's prefix, the first message type, and field 1 with 2^53 + 1.
    const value = Buffer.from('0000000000' + '00' + '088180808080808010', 'hex');
    value.writeInt32BE((await registered.json()).id, 1);
    await send('outbox', [{ headers: { id: 'protobuf' }, value }]);
    const bodies = (await receiver.received('/outbox', 3)).map(({ text }) => text);
    expect(bodies).toEqual([PAYMENT, '{"order":1001}', expect.stringMatching(/^{"order":"?9007199254740993"?}$/)]);
  });

  it('keeps the order of a key past an aborted transaction, a slow reply and records that are unusable', async () => {
    receiver.url('/orders', { status: 200, delayMs: 100 }, 200);
    const inLane = (id: string) => event(id, { key: 'account' });
    const aborted = await topics.transaction();
    await aborted.send({ topic: `${prefix}.orders`, messages: [inLane('aborted')] });
    await aborted.abort();
    const ids = Array.from({ length: 10 }, (_, index) => `order-${index}`);
    await send('orders', [
      ...ids.slice(0, 5).map(inLane),
      { key: 'garbage', value: Buffer.from([0xff, 0xfe, 1]) },
      { key: 'huge', value: JSON.stringify({ id: 'huge', data: 'x'.repeat(3_000_000) }) },
      { key: 'account', value: '{"id": "order-5", "action": "cancel"}' },
      ...ids.slice(6).map(inLane),
    ]);
    await service.outcome('order-9');
    expect(idsAt('/orders')).toEqual(ids);
    const reasonOf = (key: string) =>
      until(() => service.rejected.find((copy) => copy.key === key)?.headers['callbackd-reason']);
    expect([await reasonOf('garbage'), await reasonOf('huge')]).toEqual(['undecodable', 'too_large']);
  });

  it('starts at a time, and reads a partition that is added later from its beginning', async () => {
    await service.outcome('since from');
    await topics.admin.createPartitions({ topicPartitions: [{ topic: `${prefix}.growing`, count: 2 }] });
    await until(async () => (await topics.admin.fetchTopicOffsets(`${prefix}.growing`).catch(() => [])).length === 2);
    // The first producer has cached the partitions, and would drop the record.
    const producer = new Topics(servers.brokers, prefix);
    await producer.send('growing', [event('added', { partition: 1 })]).finally(() => producer.close({ keep: true }));
    await service.outcome('added');
    expect(idsAt('/growing')).toEqual(['since from', 'added']);
  });

  it('follows a topic that is deleted and created again', async () => {
    await send('renewed', [event('first log')]);
    await service.outcome('first log');
    await deleteTopic('renewed');
    await topics.create({ renewed: {} }, 1);
    await send('renewed', [event('second log 1'), event('second log 2')]);
    await Promise.all([service.outcome('second log 1'), service.outcome('second log 2')]);
  });

  it('says that its topic is missing, does not create it, and loses nothing once it is there', async () => {
    const missing = expect.stringContaining(`the topic ${prefix}.absent is missing`);
    expect((await service.api.get('/readyz')).body).toMatchObject({ status: 'ok', impaired: missing });
    expect(await sourceView('absent')).toMatchObject({ waiting: null, problem: missing });
    expect(await metric(service, 'callbackd_source_readable', { source: 'absent' })).toBe(0);
    const [doctor, tiers] = await Promise.all([callbackd('doctor --json'), callbackd('tiers')]);
    expect(doctor.json()[0].items).toContainEqual(
      expect.objectContaining({ check: 'source absent', status: 'fail', detail: missing }),
    );
    expect(doctor.json()[0].items).toContainEqual(expect.objectContaining({ check: 'source idle', status: 'ok' }));
    expect(tiers.stdout).toMatch(/\.idle \(source idle\) +0 [^]*The source absent can't be read: the topic/);
    expect(await topics.admin.listTopics()).not.toContain(`${prefix}.absent`);

    await topics.create({ absent: {} }, 1);
    await send('absent', [dated('copied from an old cluster', LAST_WEEK), event('first of all')]);
    await service.outcome('first of all');
    expect(idsAt('/absent')).toEqual(['first of all']);
    expect(await metric(service, 'callbackd_source_readable', { source: 'absent' })).toBe(1);
  });
});

it('skips nothing that comes while the service is down, even if Kafka has lost the offsets', async () => {
  expect(await service.stop()).toBe(0);
  await topics.admin.deleteGroups([`${prefix}.source.orders`]);
  await Promise.all([send('idle', [event('while down')]), send('orders', [event('without offsets')])]);
  await service.start();
  await Promise.all([service.outcome('while down'), service.outcome('without offsets')]);
  expect(idsAt('/orders').slice(10)).toEqual(['without offsets']);
  expect(service.logs.filter(({ level }) => level === 'error')).toEqual([]);
});
