import { readFileSync } from 'node:fs';
import { SchemaRegistry, SchemaType } from '@kafkajs/confluent-schema-registry';
import avsc from 'avsc';
import protobuf from 'protobufjs';
import { afterAll, describe, expect, it } from 'vitest';
import { loadSettings } from '../../../../src/config/settings.js';
import { Registry } from '../../../../src/kafka/schema-registry/registry.js';
import { inspectKafka } from '../../../../src/kafka/doctor/inspect.js';
import { tailOutcomes } from '../../../../src/kafka/tail.js';
import { recorded } from '../../../support/confluent-records.js';
import { type Received, type Reply, startReceiver } from '../../../support/receiver.js';
import { servers } from '../../../support/servers.js';
import { startService } from '../../../support/service.js';
import { until } from '../../../support/until.js';

const { origin, pathname } = new URL(servers.registryUrl);
const registry = new SchemaRegistry({ host: servers.registryUrl });

/** How the registry fails, while it does. The gateway in front of it also asks for a password. */
let outage: Reply | undefined;
/** Lets the gateway answer some calls itself, without passing them to the registry. */
let intercept: (request: Received) => Reply | undefined = () => undefined;
async function forward(request: Received): Promise<Reply> {
  const { url, method, headers, body } = request;
  const instead = outage ?? intercept(request);
  if (instead) return instead;
  if (headers.authorization !== `Basic ${btoa('shop:p@ss')}`) return 401;
  const type = { 'content-type': 'application/vnd.schemaregistry.v1+json' };
  const reply = await fetch(origin + url, { method, headers: type, ...(body.length > 0 && { body: String(body) }) });
  return { status: reply.status, headers: type, body: await reply.text() };
}
const [gateway, receiver] = await Promise.all([startReceiver({ otherwise: forward }), startReceiver()]);
const gatewayUrl = `http://shop:p%40ss@127.0.0.1:${gateway.port}${pathname}`;
const service = await startService({
  env: { CALLBACKD_SCHEMA_REGISTRY_URL: gatewayUrl, CALLBACKD_OUTCOME_FORMAT: 'avro' },
});
afterAll(() => Promise.all([service.close(), gateway.close(), receiver.close()]));

async function register(subject: string, schema: object) {
  const confluent = { type: SchemaType.AVRO, schema: JSON.stringify(schema) } as const;
  return (await registry.register(confluent, { subject: `${service.prefix}.${subject}` })).id;
}
const recordOf = (name: string, fields: Record<string, unknown>) => ({
  type: 'record',
  name,
  namespace: service.prefix,
  fields: Object.entries(fields).map(([name, type]) => ({ name, type, ...(Array.isArray(type) && { default: null }) })),
});

async function outcomes() {
  return Promise.all(service.outcomeRecords.map(({ value }) => registry.decode(value!)));
}
const outcome = (id: string) => until(async () => (await outcomes()).find((each) => each.id === id));
const send = (...values: (Buffer | string)[]) =>
  service.topics.send(
    'requested',
    values.map((value) => ({ key: 'one partition', value })),
  );

const readiness = async () => (await service.api.get('/readyz')).body.detail ?? 'ready';
const doctor = async (env = {}) => (await inspectKafka(loadSettings({ ...service.env, ...env }))).at(-1);
const registryError = (status: number, message: string): Reply => ({
  status,
  headers: { 'content-type': 'application/vnd.schemaregistry.v1+json' },
  body: JSON.stringify({ error_code: status, message }),
});

// It comes first, because the service registers the schema once.
it('says in /readyz and in doctor that the registry refuses the outcome schema, and loses no outcome', async () => {
  expect(await doctor()).toMatchObject({ status: 'warn', detail: expect.stringContaining('outcome schema yet') });
  expect(await (await fetch(`${servers.registryUrl}/subjects`)).json()).not.toContain(
    `${service.prefix}.outcome-value`,
  );

  intercept = ({ method, path }) =>
    method === 'POST' && path.endsWith('/versions') ? registryError(403, 'User is denied Write') : undefined;
  const refusal = /refuses the outcome schema as \w+.outcome-value \(User is denied Write\)/;
  expect(await doctor()).toMatchObject({ status: 'fail', detail: expect.stringMatching(refusal) });
  await service.produce({ id: 'held', url: receiver.url('/held'), body: 'paid' });
  await expect.poll(readiness, { timeout: 30_000 }).toMatch(refusal);

  intercept = () => undefined;
  expect((await outcome('held')).status).toBe('delivered');
  expect([await readiness(), (await doctor())!.status]).toEqual(['ready', 'ok']);
});

// One at a time: this registry fails registrations that race.
describe('Avro', () => {
  it('in the published schema is delivered, and its outcome is Avro too', async () => {
    const schema = JSON.parse(readFileSync(new URL('../../../../schemas/request.avsc', import.meta.url), 'utf8'));
    const id = await register('published', schema);
    const deliverAt = Date.now() + 1500;
    const fields = { id: 'published', url: receiver.url('/published', 500, 200), body: '{"amount":10.10}', deliverAt };
    await send(await registry.encode(id, { ...fields, ladder: ['100ms'], metadata: { order: '1001' } }));

    const ended = await outcome('published');
    expect({ ...ended }).toMatchObject({ status: 'delivered', attempts: 2, metadata: { order: '1001' }, reason: null });
    expect(ended.dueAt).toBe(deliverAt);
    expect(receiver.at('/published')[0].text).toBe('{"amount":10.10}');
    expect(receiver.at('/published')[0].at).toBeGreaterThanOrEqual(deliverAt);
    expect(await registry.getLatestSchemaId(`${service.prefix}.outcome-value`)).toBe(
      service.outcomeRecords[0].value!.readInt32BE(1),
    );
  });

  it("in a producer's own schema, and in its next version, is read by name", async () => {
    const order = recordOf('Order', { number: 'long', note: ['null', 'string'] });
    const first = { body: order, id: 'long', url: 'string' };
    const second = { ...first, max_attempts: ['null', 'int'], channel: ['null', 'string'] };
    const ids = [await register('own', recordOf('Paid', first)), await register('own', recordOf('Paid', second))];
    const body = { number: 1001, note: '支付' };
    await send(
      await registry.encode(ids[1], { id: 2, url: receiver.url('/v2', 500), body, max_attempts: 1, channel: 'web' }),
      await registry.encode(ids[0], { id: 1, url: receiver.url('/v1'), body }),
    );
    expect((await outcome('1')).status).toBe('delivered');
    expect((await outcome('2')).reason).toBe('exhausted');
    expect(receiver.at('/v1')[0].text).toBe('{"number":1001,"note":"支付"}');
    expect(JSON.stringify((await service.api.get('/v1/callbacks/2')).body.warnings)).toContain('channel');
  });

  it('carries raw bytes, and commands', async () => {
    const raw = await register('raw', recordOf('Raw', { id: 'string', url: 'string', body: 'bytes' }));
    const action = { type: 'enum', name: 'Action', symbols: ['cancel', 'retry'] };
    const command = await register('command', recordOf('Command', { action, id: 'string' }));
    const body = Buffer.from([0xb2, 0xe2, 0xca, 0xd4]);
    await send(
      await registry.encode(raw, { id: 'gbk', url: receiver.url('/gbk'), body }),
      JSON.stringify({ id: 'unwanted', url: receiver.url('/unwanted'), body: 'paid', delay: '1h' }),
      await registry.encode(command, { action: 'cancel', id: 'unwanted' }),
    );
    expect((await receiver.received('/gbk'))[0].body).toEqual(body);
    expect((await outcome('unwanted')).status).toBe('cancelled');
  });

  it("with names that only Java's rules allow, from a registry node that lags, is delivered", async () => {
    const order = { ...recordOf('Order', { 金额: 'float' }), namespace: 'shop.order-service' };
    const schema = JSON.stringify({
      ...recordOf('Paid', { url: 'string', body: order }),
      namespace: 'shop.order-service',
    });
    // The client library refuses these names, so the schema and the record are written by hand.
    const { id } = await fetch(`${servers.registryUrl}/subjects/${service.prefix}.java/versions`, {
      method: 'POST',
      headers: { 'content-type': 'application/vnd.schemaregistry.v1+json' },
      body: JSON.stringify({ schema }),
    }).then((reply) => reply.json());
    const encoded = (type: string, value: unknown) => avsc.Type.forSchema(type).toBuffer(value);
    const prefix = Buffer.alloc(5);
    prefix.writeInt32BE(id, 1);

    const path = `${pathname}/schemas/ids/${id}`;
    intercept = (request) =>
      request.path === path && gateway.at(path).length <= 4 ? registryError(404, 'Schema not found') : undefined;
    await send(Buffer.concat([prefix, encoded('string', receiver.url('/java')), encoded('float', 10.1)]));
    expect((await receiver.received('/java'))[0].text).toBe('{"金额":10.1}');
  });

  it('that is cut short, names no known schema or is too short to name one is rejected', async () => {
    const id = await register('short', recordOf('Short', { id: 'string', url: 'string' }));
    const cut = (await registry.encode(id, { id: 'cut', url: receiver.url('/cut') })).subarray(0, -3);
    const cases = [
      [cut, /ends too soon/],
      [Buffer.from([0, 0x70, 0, 0, 0, 2]), /the registry has no schema 1879048192/],
      [Buffer.from([0, 0, 1]), /names no schema/],
    ] as const;
    await send(...cases.map(([value]) => value));
    for (const [bytes, why] of cases) {
      const { headers } = await until(() => service.rejected.find(({ value }) => value?.equals(bytes)));
      expect(headers).toMatchObject({
        'callbackd-reason': 'undecodable',
        'callbackd-error': expect.stringMatching(why),
      });
    }
  });
});

it('delivers Protobuf in the published schema and JSON with a schema, and rejects bare Protobuf by name', async () => {
  const prefixOf = async (schemaType: string, schema: string) => {
    const { id } = await fetch(`${servers.registryUrl}/subjects/${service.prefix}.${schemaType}/versions`, {
      method: 'POST',
      headers: { 'content-type': 'application/vnd.schemaregistry.v1+json' },
      body: JSON.stringify({ schemaType, schema }),
    }).then((reply) => reply.json());
    return Buffer.from(id.toString(16).padStart(10, '0'), 'hex');
  };
  const proto = readFileSync(new URL('../../../../schemas/request.proto', import.meta.url), 'utf8');
  const fields = { url: receiver.url('/protobuf'), body: 'paid', maxAttempts: 0 };
  const { root } = protobuf.parse(proto);
  root.addJSON(protobuf.common.get('google/protobuf/timestamp.proto')!.nested!);
  const json = `{"url": "${receiver.url('/json-schema')}", "body": {"total": 10.10}}`;
  const bare = recorded('bare Protobuf').value;
  await send(
    Buffer.concat([
      await prefixOf('PROTOBUF', proto),
      Buffer.of(0),
      root.lookupType('CallbackRequest').encode(fields).finish(),
    ]),
    Buffer.concat([
      await prefixOf('JSON', '{"$schema":"http://json-schema.org/draft-07/schema#","type":"object"}'),
      Buffer.from(json),
    ]),
    bare,
  );
  expect((await receiver.received('/protobuf'))[0].text).toBe('paid');
  expect((await receiver.received('/json-schema'))[0].text).toBe('{"total": 10.10}');
  const { headers } = await until(() => service.rejected.find(({ value }) => value?.equals(bare)));
  expect(headers['callbackd-error']).toContain('bare Protobuf');
});

it('makes records wait, in order, during any kind of registry outage, and rejects none', async () => {
  const fields = { id: 'string', url: 'string', body: 'string', orderingKey: 'string' };
  const id = await register('outage', recordOf('Late', fields));
  const request = (body: string) => ({ id: body, url: receiver.url('/late'), body, orderingKey: 'order-1' });
  const rejected = service.rejected.length;
  outage = 'reset';
  await send(await registry.encode(id, request('first')), JSON.stringify(request('second')));

  const page = { status: 200, headers: { 'content-type': 'text/html' }, body: '<h1>Maintenance</h1>' };
  for (const failure of ['reset', 503, 404, 403, page] as const) {
    outage = failure;
    const asked = gateway.at(`${pathname}/schemas/ids/${id}`).length;
    await gateway.received(`${pathname}/schemas/ids/${id}`, asked + 2);
  }
  expect(receiver.at('/late')).toEqual([]);
  expect(service.logs.map(({ msg }) => msg)).toContain('waiting for the schema registry');
  expect(await doctor()).toMatchObject({ status: 'fail' });
  await expect.poll(readiness, { timeout: 30_000 }).toMatch(/records are waiting for the schema registry: /);

  outage = undefined;
  expect((await receiver.received('/late', 2)).map(({ text }) => text)).toEqual(['first', 'second']);
  expect(service.rejected).toHaveLength(rejected);
  expect(await readiness()).toBe('ready');
  expect(service.output.join()).not.toMatch(/p(@|%40)ss/);
});

it('shows an Avro outcome in tail as JSON would have it', async () => {
  const stop = new AbortController();
  const seen: Record<string, any>[] = [];
  const onOutcome = (each) => seen.push(each) && each.id === 'published' && stop.abort();
  await tailOutcomes(loadSettings(service.env), { fromBeginning: true, signal: stop.signal, onReady() {}, onOutcome });
  const finishedAt = new Date((await outcome('published')).finishedAt).toISOString();
  expect(seen.find(({ id }) => id === 'published')).toMatchObject({ finishedAt, lastStatusCode: 200, reason: null });
});

it("registers no schema if told not to, and never changes a subject's compatibility", async () => {
  const own = new Registry({ schemaRegistryUrl: gatewayUrl });
  await expect(own.outcomeEncoder(`${service.prefix}.other`, false)).rejects.toThrow('register schemas/outcome.avsc');
  await expect(own.outcomeEncoder(`${service.prefix}.outcome`, false)).resolves.toBeTypeOf('function');
  expect(gateway.requests.filter(({ method }) => method === 'PUT')).toEqual([]);
});

it('needs no right to write an outcome schema that is there already', async () => {
  intercept = ({ path }) => (path.endsWith('/versions') ? registryError(403, 'User is denied Write') : undefined);
  await expect(
    new Registry({ schemaRegistryUrl: gatewayUrl }).outcomeEncoder(`${service.prefix}.outcome`, true),
  ).resolves.toBeTypeOf('function');
});

it('has doctor find a subject that holds an incompatible schema, and a registry that is read-only', async () => {
  intercept = () => undefined;
  await register('taken.outcome-value', recordOf('Other', { other: 'string' }));
  expect(await doctor({ CALLBACKD_TOPIC_PREFIX: `${service.prefix}.taken` })).toMatchObject({
    status: 'fail',
    detail: expect.stringContaining('does not fit the schema that is there'),
  });

  const readOnly = { headers: { 'content-type': 'application/json' }, body: '{"mode":"READONLY"}' };
  intercept = ({ path }) => (path === `${pathname}/mode` ? readOnly : undefined);
  expect(await doctor({ CALLBACKD_TOPIC_PREFIX: `${service.prefix}.new` })).toMatchObject({
    status: 'fail',
    detail: expect.stringContaining('read-only mode'),
  });
});
