import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Ajv } from 'ajv';
import avsc from 'avsc';
import { format, resolveConfig } from 'prettier';
import protobuf from 'protobufjs';
import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { asyncApi } from '../../scripts/documents/asyncapi.js';
import { JSON_SCHEMAS } from '../../scripts/documents/json-schemas.js';
import { settingsPage } from '../../scripts/documents/settings-page.js';
import { avroOutcome, OUTCOME_AVRO, REQUEST_AVRO } from '../../src/contract/avro-schemas.js';
import { outcomeOfRejection } from '../../src/domain/callback/outcome.js';
import { readFields } from '../../src/contract/read.js';
import { commandSchema, requestSchema } from '../../src/contract/request-schema.js';

const pathOf = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const validator = (schema) => new Ajv({ strict: false, validateFormats: false }).compile(schema);
const url = 'https://shop.example/notify';

const FILES = {
  'schemas/request.avsc': JSON.stringify(REQUEST_AVRO),
  'schemas/outcome.avsc': JSON.stringify(OUTCOME_AVRO),
  'schemas/asyncapi.yaml': stringify(asyncApi(), { aliasDuplicateObjects: false, lineWidth: 0 }),
  ...Object.fromEntries(
    Object.entries(JSON_SCHEMAS).map(([name, schema]) => [`schemas/${name}.schema.json`, JSON.stringify(schema)]),
  ),
  'docs/settings.md': settingsPage(),
};

it.each(Object.keys(FILES))('%s is what `npm run generate` writes', async (name) => {
  const filepath = pathOf(name);
  const parser = name.endsWith('.avsc') ? 'json' : undefined;
  const text = name.endsWith('.md')
    ? FILES[name]
    : await format(FILES[name], { ...(await resolveConfig(filepath)), filepath, parser });
  await expect(text).toMatchFileSnapshot(filepath);
});

describe('the JSON Schemas', () => {
  const isRequest = validator(JSON_SCHEMAS.request);
  const isCommand = validator(JSON_SCHEMAS.command);

  it.each([
    [true, { url, body: { order: 1 }, ladder: ['5s'], ack: { status: [200], equals: 'ok' }, deliverAt: 1_800_000_000 }],
    [true, { id: 7, endpoint: '*', form: { total: 10 }, method: 'GET', headers: { 'X-Shop': '42' }, delay: '-5m' }],
    [true, { action: 'cancel', id: 'a' }],
    [true, { action: 'reschedule', id: 'a', delay: '5m' }],
    [false, { body: 'no address' }],
    [false, { url, endpoint: 'main' }],
    [false, { url, body: 'a', form: { b: 'c' } }],
    [false, { url, delay: 5000 }],
    [false, { url, maxAttempts: 101 }],
    [false, { url, id: 'x'.repeat(257) }],
    [false, { url, method: 'TRACE' }],
    [false, { url, ack: { equal: 'ok' } }],
    [false, { url, metadata: { nested: {} } }],
    [false, { action: 'reschedule', id: 'a' }],
    [false, { action: 'delete', id: 'a' }],
    [false, { action: 'cancel' }],
  ])('agree with the service on validity (%s) for %j', (valid, record) => {
    expect(isRequest(record) || isCommand(record)).toBe(valid);
    expect(readFields(record, { defaultId: () => 'derived' }).kind !== 'rejection').toBe(valid);
  });

  it('let an editor check callbackd.yaml', () => {
    const isConfig = validator(JSON_SCHEMAS.config);
    expect(isConfig(parse('policies: {mine: {ladder: [5s], ack: {equals: true}, giveUpOn: [404]}}'))).toBe(true);
    expect(isConfig(parse('policies: {mine: {lader: [5s]}}'))).toBe(false);
  });
});

describe('the Avro schemas', () => {
  it('have every field of a request and a command, each with a default', () => {
    const names = new Set([...Object.keys(requestSchema.shape), ...Object.keys(commandSchema.shape)]);
    expect(new Set(REQUEST_AVRO.fields.map(({ name }) => name))).toEqual(names);
    const type = avsc.Type.forSchema(REQUEST_AVRO);
    expect(type.fromBuffer(type.toBuffer({ url }))).toMatchObject({ url, id: null, ack: null });
  });

  it('encode an outcome that is valid under the JSON Schema, with its times in milliseconds', () => {
    const place = { topic: 'requested', partition: 0, offset: 0, timestamp: 1_800_000_000_123 };
    const outcome = outcomeOfRejection({ reason: 'invalid', message: '', id: 'a' }, place);
    expect(validator(JSON_SCHEMAS.outcome)(outcome)).toBe(true);
    const type = avsc.Type.forSchema(OUTCOME_AVRO);
    const times = { requestedAt: place.timestamp, finishedAt: place.timestamp };
    expect({ ...type.fromBuffer(type.toBuffer(avroOutcome(outcome))) }).toEqual({ ...outcome, ...times });
  });
});

it('schemas/request.proto has every field of a request, a command and an acknowledgement rule', () => {
  const { root } = protobuf.parse(readFileSync(pathOf('schemas/request.proto'), 'utf8'));
  const namesIn = (message: string) => new Set(Object.keys(root.lookupType(message).fields));
  expect(namesIn('CallbackRequest')).toEqual(new Set(Object.keys({ ...requestSchema.shape, ...commandSchema.shape })));
  expect(namesIn('Ack')).toEqual(new Set(Object.keys((JSON_SCHEMAS.request as any).properties.ack.properties)));
});

it('the AsyncAPI document is valid under the 3.0.0 specification', () => {
  const specification = createRequire(import.meta.url)('@asyncapi/specs/schemas/3.0.0-without-$id.json');
  const isValid = validator(specification);
  const document = parse(FILES['schemas/asyncapi.yaml']);
  expect(isValid(document), JSON.stringify(isValid.errors)).toBe(true);
  expect(isValid({ ...document, operations: { wrong: { action: 'publish' } } })).toBe(false);
});
