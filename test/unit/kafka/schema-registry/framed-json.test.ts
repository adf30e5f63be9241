import avsc from 'avsc';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { rawRecordOf, readInput } from '../../../../src/kafka/intake/read-input.js';
import { framedJson } from '../../../../src/kafka/schema-registry/framed-json.js';
import { frameOf } from '../../../../src/kafka/schema-registry/framing.js';
import { protobufDecoder } from '../../../../src/kafka/schema-registry/protobuf-values.js';
import { Registry } from '../../../../src/kafka/schema-registry/registry.js';
import { recorded, REGISTRY_REPLIES } from '../../../support/confluent-records.js';
import { startReceiver } from '../../../support/receiver.js';
import { read, url } from '../../contract/reading.js';

const server = await startReceiver({
  otherwise: ({ path }) => (REGISTRY_REPLIES.has(path) ? { body: JSON.stringify(REGISTRY_REPLIES.get(path)) } : 404),
});
afterAll(() => server.close());
const registry = new Registry({ schemaRegistryUrl: server.origin });

const jsonOf = ({ value, headers }): Promise<any> | undefined => framedJson(registry, value, headers);

/** Reads a record as one of `callback.requested`. */
async function inputOf({ value, headers = [] }: { value: Buffer; headers?: any }): Promise<any> {
  const frame = frameOf(value, headers);
  const raw = rawRecordOf('requested', 0, { offset: 0, timestamp: Date.now(), key: null, value, headers }, Date.now());
  return readInput(raw, frame && (await registry.schema(frame.schemaId)));
}

describe("a value that Confluent's serializer wrote", () => {
  it.each([
    'every kind of field',
    'no field set',
    'no field set, and so no value, with the id in a header',
    'a nested message',
    'a nested message, with the id in a header',
    "Google's common types",
  ])("in Protobuf becomes the JSON that Google's library prints: %s", async (name) => {
    const record = recorded(`Protobuf: ${name}`);
    const { json, undecodable } = await jsonOf(record);
    expect(undecodable).toBeUndefined();
    expect(JSON.parse(json)).toEqual(record.json);
  });

  it("has Confluent's decimal as text, with its scale", async () => {
    expect(await jsonOf(recorded('Protobuf: a decimal'))).toEqual({ json: '{"amount":"-10.10"}' });
  });

  it.each(['Avro', 'Avro, with the id in a header', 'JSON Schema'])('keeps every digit in %s', async (name) => {
    const { json } = await jsonOf(recorded(name));
    expect(json.replaceAll(' ', '')).toBe(`{"id":9007199254740993,"url":"${url}","body":{"order":9007199254740993}}`);
  });

  it('with a JSON Schema is passed on byte for byte', async () => {
    const { value } = recorded('JSON Schema');
    const text = '{ "total": 10.10 }';
    expect(await jsonOf({ value: Buffer.concat([value.subarray(0, 5), Buffer.from(text)]), headers: [] })).toEqual({
      json: text,
    });
  });

  it.each([
    ['Avro', /Avro schema that it names: it ends too soon/],
    ['JSON Schema', /JSON schema that it names: it is not JSON/],
    ['Protobuf: every kind of field', /Protobuf schema that it names: index out of range/],
  ])('is undecodable if it is cut short: %s', async (name, why) => {
    const value = recorded(name).value.subarray(0, -1);
    expect(await jsonOf({ value, headers: [] })).toEqual({ undecodable: expect.stringMatching(why) });
  });

  it('is undecodable if no registry is set', async () => {
    const { undecodable } = (await framedJson(undefined, recorded('Avro').value, [])) as any;
    expect(undecodable).toContain('CALLBACKD_SCHEMA_REGISTRY_URL is not set');
  });

  it('is JSON or undecodable, whichever of its bytes are changed', async () => {
    const { value } = recorded('Protobuf: every kind of field');
    const changes = fc.array(fc.tuple(fc.integer({ min: 5, max: value.length - 1 }), fc.nat(255)), { maxLength: 4 });
    const property = fc.asyncProperty(changes, async (bytes) => {
      const changed = Buffer.from(value);
      for (const [at, byte] of bytes) changed[at] = byte;
      const { json, undecodable } = await jsonOf({ value: changed, headers: [] });
      expect(undecodable ?? JSON.parse(json)).toBeDefined();
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("a request that Confluent's serializer wrote", () => {
  it.each(['Avro', 'Avro, with the id in a header', 'JSON Schema', 'JSON Schema, with the id in a header'])(
    'keeps every digit of its id and body in %s',
    async (name) => {
      const { request } = await inputOf(recorded(name));
      expect([request.id, String(request.body).replaceAll(' ', '')]).toEqual([
        '9007199254740993',
        '{"order":9007199254740993}',
      ]);
    },
  );

  it.each([
    ['least request', { id: 'pay-1', url }],
    ['command', { action: 'retry', id: 'pay-1', commandId: 'once' }],
    ['own command', { action: 'cancel', id: '7' }],
    [
      'own request',
      { id: '9007199254740993', url, delay: '1500ms', body: { currencyCode: '', units: '10', nanos: 0 } },
    ],
    [
      'full request',
      {
        id: 'pay-1',
        tenant: 'shop-42',
        reference: '1001',
        type: 'paid',
        url,
        method: 'PUT',
        headers: { 'X-Shop': '42' },
        contentType: 'text/plain',
        bodyBase64: 'suLK1A==',
        policy: 'alipay',
        ladder: ['5s'],
        maxAttempts: 3,
        ack: { equals: 'ok', ignoreCase: true },
        timeout: '2s',
        deliverAt: '2026-03-01T10:00:00.001Z',
        delay: '1m',
        expiresAt: '2026-03-02T10:00:00Z',
        orderingKey: '1001',
        metadata: { order_no: '1001' },
      },
    ],
  ])("in Protobuf means what it does in JSON, whatever proto3's defaults are: %s", async (name, fields) => {
    const input = await inputOf(recorded(`Protobuf: ${name}`));
    expect(input.rejection).toBeUndefined();
    expect(input).toEqual(read(JSON.stringify(fields)));
  });

  it("in JSON is read as JSON even with another record's schema in its header", async () => {
    const { headers } = recorded('Avro, with the id in a header');
    const value = Buffer.from(JSON.stringify({ id: 'pay-1', url }));
    expect(await inputOf({ value, headers })).toMatchObject({ request: { id: 'pay-1' } });
  });
});

describe('a value that is framed in another way', () => {
  const type = avsc.Type.forValue({ id: '', url: '' });
  const avro = type.toBuffer({ id: 'pay-1', url });
  const after = (hex: string) => ({ value: Buffer.concat([Buffer.from(hex, 'hex'), avro]) });

  it.each([
    ['bare Avro, or', { value: avro }],
    ['bare Avro, or', { value: type.toBuffer({ id: '支付', url: url.repeat(3) }) }],
    ['may also be bare Avro', { value: Buffer.concat([Buffer.of(0, 0, 0, 0, 2), avro]) }],
    ['an Avro container file', after('4f626a01')],
    ["Avro's single-object encoding", after(`c301${'ab'.repeat(8)}`)],
    ['bare Protobuf', recorded('bare Protobuf')],
    ['AWS Glue', after(`0300${'ab'.repeat(16)}`)],
    ['AWS Glue', after(`0305${'ab'.repeat(16)}`)],
    ["Apicurio's format, with a schema id of 8 bytes", after('000000000000000107')],
    [
      "Apicurio's format, with the schema's id in a header",
      { value: avro, headers: [['apicurio.value.globalId', Buffer.alloc(8)]] },
    ],
    ['not UTF-8', { value: Buffer.from('{"body":"\xb2\xe2"}', 'latin1') }],
    ['not UTF-8', { value: Buffer.from('\ufeff{}', 'utf16le') }],
    ['not JSON', { value: Buffer.from('\n{"url":') }],
    ['not JSON', { value: Buffer.from('hi') }],
  ])('is rejected with "%s" (%#)', async (framing, record) => {
    expect((await inputOf(record)).rejection).toMatchObject({
      reason: 'undecodable',
      message: expect.stringContaining(framing),
    });
  });
});

describe('a Protobuf schema', () => {
  const decoderOf = (text: string) => protobufDecoder({ schema: text, references: [] });

  it('that was registered as a descriptor has its map entries read as a map, and counted in an index', () => {
    const decoder = decoderOf(`syntax = "proto3";
      message A {
        repeated .A.TagsEntry tags = 1;
        message TagsEntry { option map_entry = true; string key = 1; int32 value = 2; }
        message B { int32 n = 1; }
      }`);
    expect(decoder.json(Buffer.from('000a030a0161', 'hex'))).toBe('{"tags":{"a":0}}');
    expect(decoder.json(Buffer.from('0400020807', 'hex'))).toBe('{"n":7}');
    expect(() => decoder.json(Buffer.from('040004', 'hex'))).toThrow('no message at the index');
  });

  it('in proto2 gives only the fields that were set, and not their declared defaults', () => {
    const decoder = decoderOf(
      'syntax = "proto2"; message A { optional int32 a = 1 [default = 5]; optional int32 b = 2; }',
    );
    expect(decoder.json(Buffer.from('001000', 'hex'))).toBe('{"b":0}');
  });

  it('passes on the bytes of an Any whose type it does not import', () => {
    const decoder = decoderOf(
      'syntax = "proto3"; import "google/protobuf/any.proto"; message A { google.protobuf.Any a = 1; }',
    );
    expect(decoder.json(Buffer.from('000a090a03782f5a12020807', 'hex'))).toBe('{"a":{"@type":"x/Z","value":"CAc="}}');
  });

  it('names a type that it lacks', () => {
    expect(() => decoderOf('syntax = "proto3"; import "b.proto"; message A { shop.B b = 1; }')).toThrow('shop.B');
  });
});
