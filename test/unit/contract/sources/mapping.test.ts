import { deepStrictEqual } from 'node:assert';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readJson } from '../../../../src/contract/read.js';
import { mapRecord, passReasonOf } from '../../../../src/contract/sources/mapping.js';
import { OUTBOX_ID, PAYMENT, recorded } from '../../../support/source-records.js';

const NOW = 1_772_359_200_000;
const bytes = (text) => (text === null || text === undefined ? null : Buffer.from(text));
const byField = { tenant: { field: '/merchantId' } };

/** What becomes of a record. A request is given as the engine reads it from the relay's record. */
function mapped(format, given, { key = null, value, headers = {}, ...more }: Record<string, any>): Record<string, any> {
  const source = { name: 'payments', topic: 'payments.events', from: 'latest', format, ...given };
  const pairs = Object.entries(headers).flatMap(([name, text]) => (text === undefined ? [] : [[name, bytes(text)]]));
  const place = { partition: 2, offset: 7, timestamp: NOW };
  const record = { ...place, key: bytes(key), value: bytes(value), headers: pairs, ...more } as never;
  const passed = passReasonOf(source, record);
  if (passed) return { passed };
  const result = mapRecord(source, record);
  if (result.result === 'rejected') return result.rejection;
  if (result.result !== 'relayed') return { passed: result.result };
  // `toEqual` would compare a large body byte by byte, which takes seconds.
  deepStrictEqual(readJson(result.value, { defaultId: () => 'unused' }), { kind: 'request', request: result.request });
  return { ...result.request, text: result.request.body?.toString(), traceparent: result.traceparent };
}

describe.each(['binary', 'structured'])('a CloudEvent in %s mode', (mode) => {
  const event = (name, given = {}) => mapped('cloudevents', given, recorded(`cloudevents ${mode} ${name}`));

  it.each(['json', 'untyped'])('becomes a fan-out with its data byte for byte (%s)', (name) => {
    const given = { ...byField, types: ['payment.*'], reference: { field: '/orderNo' }, orderingKey: { key: true } };
    expect(event(name, given)).toMatchObject({
      id: '/payments#evt-1',
      type: 'payment.succeeded',
      tenant: 'shop-42',
      reference: '9007199254740993',
      orderingKey: 'order-1001',
      endpoint: '*',
      text: PAYMENT,
    });
  });

  it('keeps data that is not JSON, with its content type', () => {
    expect(event('xml')).toMatchObject({ text: '<paid order="1001"/>', contentType: 'application/xml' });
    const body = Buffer.from([0, 0, 0, 0, 1, 255, 254]);
    expect(event('bytes')).toMatchObject({ body, contentType: 'application/octet-stream' });
    expect(event('xml', byField).message).toBe(
      'tenant is missing: the data is not JSON, so there is no field /merchantId',
    );
  });

  it('gives its attributes and extensions', () => {
    const given = { tenant: { attribute: 'merchant' }, reference: { attribute: 'subject' } };
    expect(event('empty', given)).toMatchObject({ tenant: 'shop-42', reference: 'order-1001', text: undefined });
  });

  it('is passed over if its type is not wanted, whatever else is wrong with it', () => {
    expect(event('xml', { ...byField, types: ['refund.*', 'payment'] })).toEqual({ passed: 'unwanted_type' });
  });

  it('is chosen by its own type when a constant renames it', () => {
    expect(event('json', { types: ['payment.succeeded'], type: { constant: 'paid' } }).type).toBe('paid');
  });
});

describe('a source of CloudEvents', () => {
  const structured = (members, headers = {}) =>
    mapped(
      'cloudevents',
      {},
      { value: JSON.stringify({ specversion: '1.0', id: '1', source: '/a', ...members }), headers },
    );

  it('reads a structured event with no content type, and one that has ce_ headers too', () => {
    expect(structured({ data: [1] })).toMatchObject({ id: '/a#1', text: '[1]' });
    const headers = { 'Content-Type': 'application/cloudevents+json; charset=UTF-8', ce_id: 'other' };
    expect(structured({ data: [1] }, headers)).toMatchObject({ id: '/a#1', text: '[1]' });
  });

  it('takes a string as JSON under a JSON content type, and as the data under any other', () => {
    expect(structured({ data: 'a "b"' }).text).toBe('"a \\"b\\""');
    expect(structured({ data: 'a=1', datacontenttype: 'text/plain' })).toMatchObject({
      text: 'a=1',
      contentType: 'text/plain',
    });
  });

  it('passes on the trace from either mode', () => {
    const traceparent = `00-${'a'.repeat(32)}-${'b'.repeat(16)}-01`;
    expect(structured({ traceparent }).traceparent).toBe(traceparent);
    expect(mapped('cloudevents', {}, recorded('cloudevents binary json', { traceparent })).traceparent).toBe(
      traceparent,
    );
  });

  it.each([
    [{ value: '{"id": "1"}' }, 'invalid', /not a CloudEvent.*format: plain/],
    [{ value: '{"specversion": "1.0", "source": "/a"}' }, 'invalid', /no attribute id/],
    [{ value: '{}', headers: { ce_id: '1' } }, 'invalid', /no header ce_source/],
    [{ value: '{"specversion":"1.0","id":"1","source":"/a","data_base64":"*"}' }, 'undecodable', /not base64/],
    [{ value: '[]', headers: { 'content-type': 'application/cloudevents-batch+json' } }, 'undecodable', /one event/],
    [{ ...recorded('cloudevents binary json'), value: '{"cut": ' }, 'undecodable', /not JSON/],
    [{ value: 'garbage' }, 'undecodable', /not JSON/],
  ])('rejects %j', (record, reason, message) => {
    expect(mapped('cloudevents', {}, record)).toMatchObject({ reason, message: expect.stringMatching(message) });
  });

  it('takes a null value for a tombstone if it has no attributes, or the source needs the data', () => {
    expect(mapped('cloudevents', {}, { key: 'a', value: null })).toEqual({ passed: 'tombstone' });
    expect(mapped('cloudevents', byField, recorded('cloudevents binary empty'))).toEqual({ passed: 'tombstone' });
  });
});

describe("a record of Debezium's outbox", () => {
  const given = { ...byField, types: ['payment.*'], reference: { field: '/orderNo' }, orderingKey: { key: true } };
  // Debezium itself rewrites a payload that it expands.
  const EXPANDED = '{"merchantId":"shop-42","orderNo":9007199254740993,"amount":10.1,"note":"café \\"ok\\""}';

  it.each([
    ['string', PAYMENT],
    ['string with schema', PAYMENT],
    ['object', EXPANDED],
    ['object with schema', EXPANDED],
    ['JSON headers', PAYMENT],
    ['JSON headers with schema', PAYMENT],
  ])('gives the same request as %s', (shape, text) => {
    expect(mapped('debezium-outbox', given, recorded(`outbox ${shape}`))).toMatchObject({
      id: OUTBOX_ID,
      type: 'payment.succeeded',
      tenant: 'shop-42',
      reference: '9007199254740993',
      orderingKey: 'order-1001',
      text,
    });
  });

  it.each(['null', 'null with schema'])('is a tombstone with the payload %s', (shape) => {
    expect(mapped('debezium-outbox', given, recorded(`outbox ${shape}`))).toEqual({ passed: 'tombstone' });
  });

  it('is rejected, not passed over, if types are wanted and the router was not told to write them', () => {
    const { message } = mapped('debezium-outbox', given, recorded('outbox string', { eventType: undefined! }));
    expect(message).toMatch(/^type is missing.*type:header:eventType$/);
  });

  it('is rejected with no id, or with a payload that is not JSON', () => {
    expect(mapped('debezium-outbox', {}, { value: '{}' }).message).toMatch(/no header id/);
    expect(mapped('debezium-outbox', {}, { value: '"{cut"', headers: { id: '1' } })).toMatchObject({
      id: '1',
      reason: 'undecodable',
    });
  });
});

describe('a plain record', () => {
  const plain = (value, given = {}, more = {}) => mapped('plain', given, { value, ...more });

  it('has an id from its source and its place, and no type', () => {
    expect(plain('{}')).toMatchObject({ id: `payments:2:7:${NOW}`, tenant: 'default' });
    expect(plain('{}').type).toBeUndefined();
  });

  it.each([PAYMENT, ` ${PAYMENT}\r\n`, `\ufeff${PAYMENT}`, '[1.0, 1e3]', '"text"', '12', 'null', '{"a":"\\ud800"}'])(
    'reaches the merchant as it was written: %s',
    (value) => expect(plain(value).body).toEqual(Buffer.from(value)),
  );

  it('is sent as text if it is text, and rejected if it is broken JSON or binary with no content type', () => {
    expect(plain('<a/>')).toMatchObject({ text: '<a/>', contentType: 'text/plain; charset=utf-8' });
    expect(plain('{"a": ').reason).toBe('undecodable');
    expect(plain(Buffer.from([2, 0xff, 0xfe])).reason).toBe('undecodable');
  });

  it('is rejected with its framing named, even if its bytes happen to be UTF-8', () => {
    expect(plain(Buffer.from([0x0a, 2, 0x68, 0x69, 0x10, 7])).message).toMatch(/bare Protobuf/);
  });

  it('is never a command, and sets no field that the source does not map', () => {
    const value = '{"action":"cancel","id":"pay-1","tenant":"other","url":"http://127.0.0.1:1/","delay":"1h"}';
    const { body: _, ...request } = plain(value, { id: { field: '/id' } }, { headers: { action: 'cancel' } });
    expect(request).toEqual({ id: 'pay-1', tenant: 'default', endpoint: '*', text: value });
    expect(plain('{"r":"\\",\\"action\\":\\"cancel"}', { reference: { field: '/r' } }).reference).toBe(
      '","action":"cancel',
    );
  });

  it.each([
    ['/order', '{ "n": 18446744073709551615,\n "sum": 1.50 }'],
    ['/list/1', '[ 1e2 ]'],
    ['/a~1b/~0', '0.10'],
    ['/text', '{"in": "a string"}'],
  ])('has the body %s cut out as it was written', (field, text) => {
    const value = `{"x": "}\\"", "order" : { "n": 18446744073709551615,\n "sum": 1.50 } , "list": [{}, [ 1e2 ]], "a/b": {"~": 0.10}, "text": "{\\"in\\": \\"a string\\"}"}`;
    expect(plain(value, { body: { field } }).text).toBe(text);
  });

  it.each([
    ['{}', byField, 'tenant is missing: the field /merchantId is absent or empty'],
    ['{"merchantId": ""}', byField, 'tenant is missing: the field /merchantId is absent or empty'],
    ['{"merchantId": {}}', byField, "tenant can't be taken from the field /merchantId, which is an object"],
    ['{}', { tenant: { field: '/constructor' } }, 'tenant is missing: the field /constructor is absent or empty'],
    ['{}', { tenant: { key: true } }, "tenant is missing: the record's key is absent or empty"],
  ])('is rejected, and not given to the default tenant, as %s with %j', (value, given, message) => {
    expect(plain(value, given)).toEqual({ reason: 'invalid', message, id: `payments:2:7:${NOW}` });
  });

  it('is rejected, and not fanned out, if it lacks its url or endpoint', () => {
    expect(plain('{}', { url: { field: '/url' } }).message).toMatch(/^url is missing/);
    expect(plain('{}', { endpoint: { header: 'to' } }).message).toMatch(/^endpoint is missing: the header to/);
    expect(plain('{"url": "ftp://u:secret@a"}', { url: { field: '/url' } }).message).toMatch(
      /^url "ftp:\/\/\*\*\*@a" is not/,
    );
  });

  it('is sent without a reference, an ordering key or a policy that it lacks', () => {
    const given = { reference: { header: 'no' }, orderingKey: { key: true }, policy: { field: '/policy' } };
    expect(plain('{}', given)).toEqual(plain('{}'));
  });

  it('gets a hash for an id or a key that a request may not have, and hex for a binary ordering key', () => {
    expect(plain('{"id": "a~b"}', { id: { field: '/id' } }).id).toMatch(/^[\da-f]{32}$/);
    expect(plain('{}', { orderingKey: { key: true } }, { key: 'k'.repeat(2000) }).orderingKey).toHaveLength(32);
    const key = Buffer.from([0, 0, 0, 9]);
    expect(plain('{}', { orderingKey: { key: true } }, { key }).orderingKey).toBe('00000009');
    expect(plain('{}', { tenant: { key: true } }, { key }).message).toMatch(/key, which is not text/);
  });

  it('fits a request up to nearly 1 MiB however many quotes it has, or if its body is a part of it', () => {
    const list = (length) => JSON.stringify(Array.from({ length }, () => ''));
    expect(plain(list(349_000)).text).toHaveLength(1_047_001);
    expect(plain(list(350_000)).reason).toBe('too_large');
    expect(plain(`{"all": ${list(400_000)}, "part": [1]}`, { body: { field: '/part' } }).text).toBe('[1]');
    expect(plain(Buffer.alloc(9 * 2 ** 20)).message).toMatch(/over 8 MiB/);
  });

  it('is passed over if it is dated before the time in from', () => {
    expect(plain('{}', { from: NOW + 1 })).toEqual({ passed: 'before_start' });
    expect(plain('{}', { from: NOW }).text).toBe('{}');
  });

  it("is rejected with its batch's fault", () => {
    expect(plain(null, {}, { unreadable: 'bad gzip' })).toMatchObject({ reason: 'undecodable', message: 'bad gzip' });
  });
});

it('maps any bytes to a request that the engine reads alike, a rejection or a reason to pass them over', () => {
  const content = fc.oneof(fc.json(), fc.uint8Array(), fc.string(), fc.constantFrom(PAYMENT, null));
  const names = fc.constantFrom('id', 'eventType', 'ce_id', 'ce_source', 'ce_type', 'content-type');
  const record = fc.record({ key: content, value: content, headers: fc.dictionary(names, content) });
  const formats = fc.constantFrom('cloudevents', 'debezium-outbox', 'plain');
  const given = fc.constantFrom({}, byField, { orderingKey: { key: true }, body: { field: '/0' } });
  const property = fc.property(formats, given, record, (...args) => {
    const { passed, reason, endpoint } = mapped(...args);
    expect(passed ?? reason ?? endpoint).toBeDefined();
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
